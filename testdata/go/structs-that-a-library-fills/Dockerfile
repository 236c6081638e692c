FROM golang:1.23
COPY . .
RUN go build -o /api .
CMD ["/api"]
