<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.dlq-gateway</groupId>
    <artifactId>dlq-gateway-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>dlq-gateway-sdk</artifactId>
  <description>A client and consumer loops for DLQ Gateway.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.dlq-gateway</groupId>
      <artifactId>dlq-gateway-stubs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
      <version>${grpc.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-api</artifactId>
      <version>1.68.0</version>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
