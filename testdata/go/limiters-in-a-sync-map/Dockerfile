FROM golang
COPY . .
RUN go build -o /app .
CMD ["/app"]
