<project><artifactId>checker</artifactId><dependencies><dependency><groupId>io.grpc</groupId><artifactId>grpc-stub</artifactId><version>1.68.0</version></dependency></dependencies></project>
