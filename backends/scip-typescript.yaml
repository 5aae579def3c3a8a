# yaml-language-server: $schema=../schemas/spec.schema.json
# An indexer: it makes answer keys, and is never measured.
include: [../tasks.yaml]

backends:
  scip-typescript:
    about: The TypeScript compiler's view of the repo, as a SCIP index. The repo's dependencies are not installed.
    languages: [typescript, javascript]
    engine: typescript
    install: {npm: ["@sourcegraph/scip-typescript@0.4.0"]}
    version: {run: [scip-typescript, --version]}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [node, "{{ here }}/adapters/typescript_key.mjs", "{{ programs['scip-typescript'] }}",
              index, --no-progress-bar, --output, "{{ home }}/index.scip"]
