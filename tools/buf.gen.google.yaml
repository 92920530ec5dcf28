# Google's types that the TypeScript SDK needs. Go and Python have packages for them.
version: v2
inputs:
  - directory: .cache/proto
    types: [google.api.HttpBody, google.rpc.BadRequest, google.rpc.Status]
plugins:
  - local: tools/node_modules/.bin/protoc-gen-es
    out: gen/typescript
    opt: [target=ts, import_extension=js]
