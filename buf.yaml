version: v2
modules:
  - path: proto
  # Third-party imports, written by `make generate`.
  - path: .cache/proto
lint:
  use: [STANDARD, COMMENTS]
  ignore: [.cache/proto]
breaking:
  use: [FILE]
  ignore: [.cache/proto]
