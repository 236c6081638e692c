FROM golang:1.24 AS build
ARG PROGRAM
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -o /app ./cmd/${PROGRAM}

FROM scratch
COPY --from=build /app /app
ENTRYPOINT ["/app"]
