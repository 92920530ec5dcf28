<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.dlq-gateway</groupId>
    <artifactId>dlq-gateway-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>dlq-gateway-stubs</artifactId>
  <description>The generated messages and gRPC stubs of DLQ Gateway.</description>

  <dependencies>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-protobuf</artifactId>
      <version>${grpc.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <version>${grpc.version}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>../../../gen/java</sourceDirectory>
  </build>
</project>
