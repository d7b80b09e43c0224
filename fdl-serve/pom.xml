<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fdl</groupId>
    <artifactId>fdl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>fdl-serve</artifactId>
  <description>The HTTP server and the pages of a repository.</description>

  <properties>
    <fdl.module>dev.fdl.serve</fdl.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-vgi</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>com.github.spullara.mustache.java</groupId>
      <artifactId>compiler</artifactId>
      <version>0.9.14</version>
    </dependency>
  </dependencies>
</project>
