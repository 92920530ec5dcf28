version: v2
inputs:
  - directory: proto
plugins:
  - local: .cache/bin/protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-go-grpc
    out: gen/go
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-grpc-gateway
    out: gen/go
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-openapiv2
    out: openapi
    strategy: all
    opt:
      - allow_merge=true
      - merge_file_name=dlq
      - openapi_naming_strategy=simple
      - openapi_configuration=tools/openapi.yaml
