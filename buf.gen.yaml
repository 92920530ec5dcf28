# Java has a template of its own, in tools/.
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
    # The REST proxy has a package of its own, so that clients do not compile it.
    out: gen/go/proxy
    opt: [paths=source_relative, standalone=true]
  - local: .cache/bin/protoc-gen-openapiv2
    out: openapi
    strategy: all
    opt:
      - allow_merge=true
      - merge_file_name=dlq
      - openapi_naming_strategy=simple
      - openapi_configuration=tools/openapi.yaml
  - protoc_builtin: python
    protoc_path: .cache/conda/python/bin/protoc
    out: gen/python
    # Only the server reads these options, and each would add a dependency to the SDKs.
    exclude_types: &server-options [buf.validate.field, buf.validate.message, buf.validate.oneof, google.api.http]
  - protoc_builtin: pyi
    protoc_path: .cache/conda/python/bin/protoc
    out: gen/python
    exclude_types: *server-options
  - local: [.cache/conda/python/bin/python, tools/protoc_gen_python_client.py]
    out: gen/python
    strategy: all
  - local: [.cache/conda/python/bin/python, tools/protoc_gen_console_types.py]
    out: gateway/internal/console
    strategy: all
  - local: tools/node_modules/.bin/protoc-gen-es
    out: gen/typescript
    opt: [target=ts, import_extension=js]
    exclude_types: *server-options
