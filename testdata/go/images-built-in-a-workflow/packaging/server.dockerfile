FROM golang:1.24
ENTRYPOINT []
ARG PROGRAM
WORKDIR /src
COPY . .
RUN go build -o /app ./cmd/${PROGRAM}
CMD ["/app"]
