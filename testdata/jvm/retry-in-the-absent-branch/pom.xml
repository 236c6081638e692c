<project><artifactId>api</artifactId></project>
