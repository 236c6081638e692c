<project><artifactId>payments</artifactId></project>
