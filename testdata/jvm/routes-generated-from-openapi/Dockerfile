FROM eclipse-temurin:21
COPY . .
