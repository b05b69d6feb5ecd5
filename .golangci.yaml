version: "2"

run:
  build-tags: [release]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      # Data flows from discovery to the catalog, and on to the registry or the plugin.
      rules:
        discovery:
          files: ["**/pkg/discovery/**", "**/pkg/apis/**"]
          deny:
            - pkg: github.com/kube-categories/kube-categories/pkg/catalog
        catalog:
          files: ["**/pkg/catalog/**"]
          deny:
            - pkg: github.com/kube-categories/kube-categories/pkg/registry
            - pkg: github.com/kube-categories/kube-categories/pkg/plugin
    modernize:
      disable: [omitzero] # The API conventions want omitempty on metadata.
    thelper:
      test:
        begin: false

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kube-categories/kube-categories]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
