<project>
  <groupId>example</groupId>
  <artifactId>feeds</artifactId>
</project>
