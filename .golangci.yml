version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions: ["(*bufio.Writer).WriteString", "(*bufio.Writer).WriteByte"]
    gocritic:
      disabled-checks: [mapKey] # tests have keys with stray spaces on purpose
    modernize:
      disable: [slicesbackward, stringsbuilder] # the first copies elements that loops write to; the second is noise in tests
    gocognit:
      min-complexity: 35
    # The arrows of docs/architecture.md.
    depguard:
      rules:
        model:
          list-mode: strict
          files: ["**/core/model/*.go"]
          allow: [$gostd]
        algorithms:
          list-mode: strict
          files: ["**/core/teiresias/*.go", "**/core/cart/*.go", "!$test"]
          allow: [$gostd, gonum.org/v1/gonum, github.com/perfloom/perfloom/core/model]
        mapping:
          list-mode: strict
          files: ["**/core/seaa/*.go", "!$test"]
          allow: [$gostd, go.yaml.in/yaml/v3, github.com/perfloom/perfloom/core/model, github.com/perfloom/perfloom/core/internal/rulefile]
        report:
          list-mode: strict
          files: ["**/core/report/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/go-echarts/go-echarts/v2
            - github.com/perfloom/perfloom/core/model
            - github.com/perfloom/perfloom/core/internal/measure
        core:
          files: ["**/core/**/*.go", "!$test"]
          deny:
            - { pkg: os, desc: core never touches files }
            - { pkg: io/fs, desc: core never touches files }
            - { pkg: net, desc: core never touches the network }
            - { pkg: time, desc: core never reads the clock }
            - { pkg: syscall, desc: core runs the same natively and in the page }
            - { pkg: github.com/perfloom/perfloom/formats, desc: data flows from formats to core }
            - { pkg: github.com/perfloom/perfloom/cmd, desc: front ends import core }
            - { pkg: github.com/perfloom/perfloom/wasm, desc: front ends import core }
        formats:
          files: ["**/formats/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/perfloom/perfloom/core/analysis, desc: formats know only the model and reports }
            - { pkg: github.com/perfloom/perfloom/core/cart, desc: formats know only the model and reports }
            - { pkg: github.com/perfloom/perfloom/core/teiresias, desc: formats know only the model and reports }
            - { pkg: github.com/perfloom/perfloom/cmd, desc: front ends import formats }
            - { pkg: syscall/js, desc: formats run the same natively and in the page }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]
  exclusions:
    paths: [node_modules]
