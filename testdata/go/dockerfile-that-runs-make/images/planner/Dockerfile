FROM golang:1.24
COPY . /src
RUN make -C /src planner
ENTRYPOINT ["/src/bin/planner"]
