<project><artifactId>sources</artifactId></project>
