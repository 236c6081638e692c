<project><artifactId>uninterruptible</artifactId></project>
