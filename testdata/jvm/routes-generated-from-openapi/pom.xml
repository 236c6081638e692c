<project>
  <artifactId>orders</artifactId>
  <dependencies>
    <dependency><artifactId>spring-boot-starter-jdbc</artifactId></dependency>
  </dependencies>
</project>
