<project><artifactId>composed</artifactId></project>
