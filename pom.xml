<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.fdl</groupId>
  <artifactId>fdl-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>Keeps versions of a DuckLake on a folder or S3, with no server.</description>

  <licenses>
    <license>
      <name>MIT</name>
      <url>https://opensource.org/license/mit</url>
    </license>
  </licenses>

  <modules>
    <module>fdl-core</module>
    <module>fdl-stores</module>
    <module>fdl-vgi</module>
    <module>fdl-iceberg</module>
    <module>fdl-serve</module>
    <module>fdl-cli</module>
    <module>fdl-spark/newest</module>
    <module>fdl-spark</module>
    <module>packaging</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-12-01T00:00:00Z</project.build.outputTimestamp>
    <!-- Extensions load only into the exact DuckDB they were built for: see scripts/extensions. -->
    <duckdb.version>1.5.5.1</duckdb.version>
    <immutables.version>2.12.2</immutables.version>
    <fdl.root>${maven.multiModuleProjectDirectory}</fdl.root>
    <!-- Each library sets its Java module name. -->
    <fdl.module/>
    <!-- On small tables a second thread only spins, and takes the core of the other test process. -->
    <test.duckdb.threads>1</test.duckdb.threads>
    <!-- scripts/test names a folder in memory. -->
    <test.tmpdir>${java.io.tmpdir}</test.tmpdir>
    <!-- Tests end before the optimizing compiler pays. Without it, the code cache would shrink to 48 MB. -->
    <test.jvm>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC "-Djava.io.tmpdir=${test.tmpdir}"</test.jvm>
    <!-- A fixed order, in which a module's slow classes start early, so that its forks end together. -->
    <surefire.runOrder>reversealphabetical</surefire.runOrder>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-core</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-stores</artifactId>
        <version>${project.version}</version>
      </dependency>
      <!-- Its MinIO fixture needs testcontainers beside it: test dependencies are not inherited. -->
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-stores</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>org.testcontainers</groupId>
        <artifactId>testcontainers</artifactId>
        <version>2.0.5</version>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-iceberg</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-serve</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-vgi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-vgi</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fdl</groupId>
        <artifactId>fdl-cli</artifactId>
        <version>${project.version}</version>
        <type>test-jar</type>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>org.duckdb</groupId>
        <artifactId>duckdb_jdbc</artifactId>
        <version>${duckdb.version}</version>
      </dependency>
      <dependency>
        <groupId>org.xerial</groupId>
        <artifactId>sqlite-jdbc</artifactId>
        <version>3.53.4.0</version>
      </dependency>
      <!-- All its parts together: Arrow's fail beside the older ones that Testcontainers asks for. -->
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.21.9</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.uuid</groupId>
        <artifactId>java-uuid-generator</artifactId>
        <version>5.2.0</version>
      </dependency>
      <!-- What commons-text needs. Spark's older one would otherwise end up in fdl-spark.jar. -->
      <dependency>
        <groupId>org.apache.commons</groupId>
        <artifactId>commons-lang3</artifactId>
        <version>3.20.0</version>
      </dependency>
      <dependency>
        <groupId>commons-io</groupId>
        <artifactId>commons-io</artifactId>
        <version>2.20.0</version>
      </dependency>
      <dependency>
        <groupId>commons-codec</groupId>
        <artifactId>commons-codec</artifactId>
        <version>1.23.0</version>
      </dependency>
      <dependency>
        <groupId>org.apache.commons</groupId>
        <artifactId>commons-text</artifactId>
        <version>1.15.0</version>
      </dependency>
      <dependency>
        <groupId>org.apache.commons</groupId>
        <artifactId>commons-csv</artifactId>
        <version>1.14.1</version>
      </dependency>
      <dependency>
        <groupId>info.picocli</groupId>
        <artifactId>picocli</artifactId>
        <version>4.7.7</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.20</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-nop</artifactId>
        <version>2.0.20</version>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>software.amazon.awssdk</groupId>
        <artifactId>bom</artifactId>
        <version>2.59.7</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <!-- Only the compiler needs it: fdl-core's classes of options are generated. -->
    <dependency>
      <groupId>org.immutables</groupId>
      <artifactId>value-annotations</artifactId>
      <version>${immutables.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <!-- Other modules depend on the test-jars, so make them even under maven.test.skip. -->
            <skip>false</skip>
            <archive>
              <manifestEntries>
                <Automatic-Module-Name>${fdl.module}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <compilerArgs>
              <!-- Linking invokedynamic concatenation costs a short-lived process more than it saves. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <!-- Arrow needs java.nio opened where a test runs the VGI worker in its own process. -->
            <argLine>--add-opens=java.base/java.nio=ALL-UNNAMED ${test.jvm}</argLine>
            <!-- Tests wait for servers and other processes, so three keep two cores busy. -->
            <forkCount>3</forkCount>
            <environmentVariables>
              <!-- Tests name accented files, whatever the caller's locale. -->
              <LC_ALL>C.UTF-8</LC_ALL>
              <!-- Nothing in a test may call a host other than the loopback servers it starts. -->
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
              <QUERY_FARM_TELEMETRY_OPT_OUT>1</QUERY_FARM_TELEMETRY_OPT_OUT>
              <MINIO_UPDATE>off</MINIO_UPDATE>
              <!-- Tests start thousands of small DuckDBs, and glibc's defaults make that a tenth slower. -->
              <GLIBC_TUNABLES>glibc.malloc.tcache_count=4096:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456</GLIBC_TUNABLES>
              <!-- DuckDB takes its number of threads from this. -->
              <SLURM_CPUS_ON_NODE>${test.duckdb.threads}</SLURM_CPUS_ON_NODE>
            </environmentVariables>
            <excludedEnvironmentVariables>HTTP_PROXY,HTTPS_PROXY,ALL_PROXY,NO_PROXY,http_proxy,https_proxy,all_proxy,no_proxy,AWS_CA_BUNDLE,FDL_CA_BUNDLE</excludedEnvironmentVariables>
            <systemPropertyVariables>
              <fdl.root>${fdl.root}</fdl.root>
            </systemPropertyVariables>
            <properties>
              <configurationParameters>
                jqwik.database =
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <!-- At verify: `mvn install` has them, and `mvn package` stays quick. -->
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <configuration>
          <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
          <doclint>all,-missing</doclint>
          <legacyMode>true</legacyMode>
          <notimestamp>true</notimestamp>
          <quiet>true</quiet>
          <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
        </configuration>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Spotless and Error Prone on all code, NullAway on the source. scripts/test turns it on. -->
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <showWarnings>true</showWarnings>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.12.10</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/generated-sources/.* -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.fdl -XepOpt:NullAway:JSpecifyMode=true -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Parameters,picocli.CommandLine.ParentCommand,picocli.CommandLine.Mixin,picocli.CommandLine.Spec</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
