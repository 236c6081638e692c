<project><artifactId>declared</artifactId></project>
