<project><artifactId>transaction</artifactId></project>
