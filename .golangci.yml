version: "2"
run:
  build-tags: [e2e, soak]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, forbidigo, misspell, nolintlint, unconvert, usestdlibvars]
  settings:
    forbidigo:
      forbid:
        - pattern: ^fsnotify\.New
          msg: it can deadlock; use filewatch.New
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
