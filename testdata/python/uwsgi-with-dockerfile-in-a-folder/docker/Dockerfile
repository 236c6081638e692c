FROM python:3.12-slim
WORKDIR /srv
COPY . /srv/
COPY docker/probe.py /srv/
HEALTHCHECK CMD ./probe.py
CMD ["uwsgi", "/srv/docker/uwsgi.ini"]
