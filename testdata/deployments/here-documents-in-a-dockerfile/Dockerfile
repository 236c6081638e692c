FROM python:3.12
RUN <<SETUP
set -e
run cat <<INNER
SETUP
RUN echo $((1 << 4)) > /size
RUN --mount=type=cache,target=/cache \
    cat > /check.py <<'EOF' && cat > /motd <<-TEXT
from pathlib import Path
print("né")
EOF
	env STOCK_URL=http://elsewhere
	TEXT
Run echo $((1 << 8)) > /size && cat > /start.sh <<SCRIPT
set -e
SCRIPT
ENV STOCK_URL=http://stock:9000
COPY . .
CMD ["python", "app.py"]
