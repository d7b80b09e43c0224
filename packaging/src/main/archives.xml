<?xml version="1.0" encoding="UTF-8"?>
<!-- Adds manuals and notices to target/fdl, and packs the archives that ${fdl.archives} names. -->
<project name="archives" default="archives">
  <property name="extras" location="${project.build.directory}/extras"/>
  <property name="notices" location="${extras}/THIRD-PARTY-NOTICES.txt"/>

  <presetdef name="tool">
    <java classpathref="maven.test.classpath" fork="true" failonerror="true">
      <jvmarg value="-XX:TieredStopAtLevel=1"/>
      <jvmarg value="-XX:+UseSerialGC"/>
    </java>
  </presetdef>

  <target name="archives">
    <delete dir="${extras}"/>
    <mkdir dir="${extras}/bin"/>
    <fixcrlf srcdir="src/main/bin" includes="fdl.cmd" destdir="${extras}/bin" eol="crlf"/>
    <tool classname="dev.fdl.cli.Manuals">
      <arg value="${extras}/share"/>
      <arg value="${project.version}"/>
    </tool>
    <concat destfile="${notices}" encoding="UTF-8" outputencoding="UTF-8">
      <file file="src/main/notices.txt"/>
      <file file="${project.build.directory}/licenses/THIRD-PARTY.txt"/>
    </concat>
    <tool classname="dev.fdl.packaging.build.Notices">
      <arg value="${project.build.directory}/fdl/lib"/>
      <arg value="${notices}"/>
    </tool>
    <tool classname="dev.fdl.packaging.build.Archives">
      <arg file=".."/>
      <arg value="${project.version}"/>
      <arg value="${project.build.outputTimestamp}"/>
      <arg value="${org.duckdb:duckdb_jdbc:jar}"/>
      <arg value="${org.xerial:sqlite-jdbc:jar}"/>
      <arg line="${fdl.archives}"/>
    </tool>
  </target>
</project>
