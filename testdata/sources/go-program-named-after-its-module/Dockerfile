FROM golang:1.24
COPY . .
CMD ["air"]
