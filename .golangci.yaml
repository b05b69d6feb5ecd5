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
      # The areas, from the bottom up. Each rule denies those above it. See docs/contributing/architecture.md.
      rules:
        base:
          list-mode: lax
          files: ["**/internal/{text,version,objects}/**", "**/pkg/{apis,generated,discovery,catalog}/**", "!$test"]
          deny: [{pkg: github.com/kube-categories/kube-categories/internal/}]
          allow: [github.com/kube-categories/kube-categories/internal/text, github.com/kube-categories/kube-categories/internal/objects]
        types:
          files: ["**/internal/{cluster,selection}/**", "!$test"]
          deny:
            - &files {pkg: github.com/kube-categories/kube-categories/internal/files}
            - &policy {pkg: github.com/kube-categories/kube-categories/internal/policy}
            - &audit {pkg: github.com/kube-categories/kube-categories/internal/audit}
            - {pkg: github.com/kube-categories/kube-categories/internal/health}
        files:
          files: ["**/internal/files/**", "!$test"]
          deny: [*policy, *audit]
        policy:
          files: ["**/internal/policy/**", "!$test"]
          deny: [*files, *audit]
        terminal:
          files: ["**/internal/**", "!**/internal/{cli,output}/**", "!$test"]
          deny: [&cli {pkg: github.com/kube-categories/kube-categories/internal/cli}, {pkg: github.com/kube-categories/kube-categories/internal/output, desc: return a value or take a callback}]
        core:
          files: ["**/internal/{health,server,output}/**", "**/pkg/{registry,apiserver}/**", "!$test"]
          deny: [*files, *audit, *cli]
        # These would slow every start of the plugin.
        start-up:
          files: ["**/internal/**"]
          deny:
            - {pkg: helm.sh/helm/v4/pkg/engine, desc: its initialization takes over 4 ms}
            - {pkg: k8s.io/apiserver, desc: the plugin must not link it}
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
