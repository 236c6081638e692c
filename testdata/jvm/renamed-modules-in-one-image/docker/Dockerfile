FROM gradle:8 AS builder
COPY . /shop
RUN gradle -p /shop build

FROM eclipse-temurin:21
COPY --from=builder /shop/server/build/libs/*.jar /app.jar
CMD ["java", "-jar", "/app.jar"]
