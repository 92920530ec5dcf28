<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.dlq-gateway</groupId>
    <artifactId>dlq-gateway-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>dlq-gateway-spring-boot-starter</artifactId>
  <description>Takes the messages of Spring's Kafka and RabbitMQ listeners through DLQ Gateway.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.dlq-gateway</groupId>
      <artifactId>dlq-gateway-sdk</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The application brings these, and needs only the broker that it uses. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>4.2.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.kafka</groupId>
      <artifactId>spring-kafka</artifactId>
      <version>4.2.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.amqp</groupId>
      <artifactId>spring-rabbit</artifactId>
      <version>4.2.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
