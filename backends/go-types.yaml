# yaml-language-server: $schema=../schemas/spec.schema.json
# An indexer: it makes answer keys, and is never measured.
include: [../tasks.yaml]

backends:
  go-types:
    about: >
      The view of Go's own type checker, as a SCIP index, through a small adapter. The repo's dependencies are
      not fetched.
    languages: [go]
    engine: go/types
    install: {conda: [go-nocgo=1.26]}
    version: {run: [go, version], match: 'go(\d\S+)'}
    # Without modules, the repo's go.mod has no say in how the adapter is built.
    env: {GO111MODULE: "off", GOPROXY: "off", GOTOOLCHAIN: local, CGO_ENABLED: "0"}
    files:
      .config/go/telemetry/mode: "off"
      Library/Application Support/go/telemetry/mode: "off"
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [go, run, "{{ here }}/adapters/go_key.go", "{{ home }}/index.scip"]
