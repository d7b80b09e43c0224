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

  <artifactId>fdl-cli</artifactId>
  <description>The fdl command.</description>

  <properties>
    <fdl.module>dev.fdl.cli</fdl.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-stores</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-vgi</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-serve</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
