<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of Blazegraph for the tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kg2tax</groupId>
  <artifactId>test-blazegraph</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.blazegraph</groupId>
      <artifactId>bigdata-core</artifactId>
      <version>2.1.4</version>
    </dependency>
  </dependencies>
</project>
