version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, rowserrcheck, unconvert]
  settings:
    misspell:
      ignore-rules: [defered]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
