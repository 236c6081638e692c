<project><artifactId>interceptor</artifactId></project>
