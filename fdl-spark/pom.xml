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

  <artifactId>fdl-spark</artifactId>
  <description>A read-only catalog for Apache Spark.</description>

  <properties>
    <fdl.module>dev.fdl.spark</fdl.module>
    <!-- The oldest line supported, so that the jar links on the later ones too. -->
    <spark.version>4.0.5</spark.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-stores</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-stores</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <!-- Only so that it is built first. -->
    <dependency>
      <groupId>dev.fdl</groupId>
      <artifactId>fdl-spark-newest</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/fdl-spark.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <excludes>
                  <!-- Logging is Spark's, and only working catalogs need SQLite. -->
                  <exclude>org.slf4j:*</exclude>
                  <exclude>org.xerial:*</exclude>
                  <exclude>org.jspecify:*</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- All but DuckDB, whose native library knows its classes by name. -->
              <relocations>
                <relocation>
                  <pattern>software.amazon</pattern>
                  <shadedPattern>dev.fdl.shaded.amazon</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml.jackson.core</pattern>
                  <shadedPattern>dev.fdl.shaded.jackson</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml.uuid</pattern>
                  <shadedPattern>dev.fdl.shaded.uuid</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons</pattern>
                  <shadedPattern>dev.fdl.shaded.commons</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.tomlj</pattern>
                  <shadedPattern>dev.fdl.shaded.tomlj</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.reactivestreams</pattern>
                  <shadedPattern>dev.fdl.shaded.reactivestreams</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer">
                  <addHeader>false</addHeader>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <!-- Spark and its libraries, for examples/spark.sh and the tests of the shaded jar. -->
          <execution>
            <id>spark-class-path</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>compile</includeScope>
              <excludeGroupIds>dev.fdl,org.duckdb,software.amazon,com.fasterxml.uuid</excludeGroupIds>
              <excludeArtifactIds>sqlite-jdbc</excludeArtifactIds>
              <regenerateFile>true</regenerateFile>
              <outputFile>${project.build.directory}/spark.classpath</outputFile>
            </configuration>
          </execution>
          <!-- What the benchmark runs on. -->
          <execution>
            <id>test-class-path</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/test.classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>"@${project.basedir}/jvm.options" ${test.jvm} -Duser.timezone=UTC</argLine>
          <!-- Spark uses both cores, and is slow to start. -->
          <forkCount>1</forkCount>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_LOCAL_HOSTNAME>localhost</SPARK_LOCAL_HOSTNAME>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>packaged</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/*IT.java</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
