# The Java stubs. They have their own template, because these options must not reach the other languages.
version: v2
inputs:
  - directory: proto
managed:
  enabled: true
  disable:
    - path: google
    - path: buf
  override:
    - file_option: java_package
      value: io.github.dlqgateway.v1
    # One file for each .proto file, not two for each message.
    - file_option: java_multiple_files
      value: false
    # Only what a consumer sends for each message needs the fast, long code.
    - file_option: optimize_for
      value: CODE_SIZE
    - file_option: optimize_for
      path: dlq/v1/message.proto
      value: SPEED
    - file_option: optimize_for
      path: dlq/v1/message_service.proto
      value: SPEED
plugins:
  - protoc_builtin: java
    protoc_path: .cache/conda/python/bin/protoc
    out: gen/java
    exclude_types: [buf.validate.field, buf.validate.oneof, buf.validate.message, google.api.http]
  - local: .cache/maven/protoc-gen-grpc-java/protoc-gen-grpc-java.exe
    out: gen/java
