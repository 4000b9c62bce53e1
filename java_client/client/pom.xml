<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ontolink</groupId>
    <artifactId>ontolink-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>ontolink-client</artifactId>

  <dependencies>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.11.0</version>
    </dependency>
    <dependency>
      <!-- MELT's alignment parser, which needs nothing else of MELT. -->
      <groupId>de.uni-mannheim.informatik.dws.melt</groupId>
      <artifactId>yet-another-alignment-api</artifactId>
      <version>${melt.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>de.uni-mannheim.informatik.dws.melt</groupId>
          <artifactId>matching-base</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
