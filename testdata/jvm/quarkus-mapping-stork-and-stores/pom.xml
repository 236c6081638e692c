<project>
  <artifactId>fights</artifactId>
  <dependencies>
    <dependency><artifactId>quarkus-mongodb-panache</artifactId></dependency>
  </dependencies>
</project>
