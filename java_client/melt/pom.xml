<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ontolink</groupId>
    <artifactId>ontolink-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>ontolink-melt</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.ontolink</groupId>
      <artifactId>ontolink-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>de.uni-mannheim.informatik.dws.melt</groupId>
      <artifactId>matching-jena</artifactId>
      <version>${melt.version}</version>
    </dependency>
    <dependency>
      <groupId>de.uni-mannheim.informatik.dws.melt</groupId>
      <artifactId>matching-ml</artifactId>
      <version>${melt.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
