version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, nilerr, nolintlint, unconvert, unparam, usetesting]
  settings:
    gocritic:
      # It misreads the code that cgo generates.
      disabled-checks: [dupSubExpr]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
