<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fdl</groupId>
    <artifactId>fdl-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>fdl-iceberg</artifactId>
  <description>Shows a repository's versions as Apache Iceberg tables.</description>

  <properties>
    <fdl.module>dev.fdl.iceberg</fdl.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.12.2</version>
      <!-- Only other codecs than deflate need it. -->
      <exclusions>
        <exclusion>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-compress</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-stores</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
