<project><artifactId>stream</artifactId></project>
