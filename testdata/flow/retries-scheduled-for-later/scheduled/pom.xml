<project><artifactId>scheduled</artifactId></project>
