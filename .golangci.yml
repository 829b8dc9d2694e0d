version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      # OpenAI's own error text is misspelt, and the fake repeats it.
      ignore-rules: [preceeding]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
