FROM elixir:1.18
COPY . /app
