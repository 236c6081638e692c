<project><artifactId>optional</artifactId></project>
