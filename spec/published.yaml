# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: published
title: The published symbol benchmark, repeated
about: >
  The figures of codeindex's own benchmark that do not depend on the machine, with its releases of Serena and
  Graphify, its symbols and its rule for picking questions. docs/reproduction.md puts them beside the published ones.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/published.yaml]

scenarios:
  published-answers:
    about: The first 25 names, in code-point order, that have four or more characters and one declaring file.
    setup: [index, start]
    measure: [find-symbol]
    cases: {generate: symbols, pick: first, count: 25, indexers: [scip-typescript-plain]}
    warmup: 0
    runs: 1

  published-calls:
    about: Three questions about the symbol that the published tables name for each repo.
    setup: [index, start]
    measure: [find-symbol, references, file-overview]
    cases: &symbols
      generate: symbols
      names:
        ripgrep: [WalkBuilder]
        gin: [New]
        nx-examples: [environment]
        flask: [Flask]
        code-du-travail-numerique: [ElementBuilder]
        create-t3-turbo: [Route]
        next.js: [NextResponse]
      indexers: [scip-typescript, scip-python, scip-rust]
      answers: {references: references, file-overview: bare-outline, grep-name: lines}
    runs: 1

  published-payloads:
    about: The size of one answer about the same symbol, in each reply shape.
    setup: [index, start]
    measure: [find-symbol]
    cases: *symbols
    warmup: 0
    runs: 1

  published-grep:
    about: Every line that holds the same name.
    measure: [grep-name]
    cases: *symbols
    warmup: 0
    runs: 1

  published-first-hit:
    about: >
      The published run asks Serena for the references of its own first hit, which need not be the symbol that the
      other tools were asked about. These are the declarations whose replies have the published sizes.
    setup: [index, start]
    measure: [references]
    cases: {file: cases/published-first-hit.yaml}
    runs: 1

not_applicable:
  - when: backend.family in ["serena", "graphify"] and repo.files > 8000
    reason: "Too large for a full index at benchmark time ({{ repo.files }} files)."
  - when: scenario == "published-answers" and repo.name == "nx-examples"
    reason: The published run has no answer key for it, since its dependencies did not install there.

matrix:
  - scenarios: [published-answers]
    repos: [create-t3-turbo, code-du-travail-numerique, nx-examples, next.js]
    backends: [codeindex, codeindex-concise, serena-1.6.1, graphify-0.9.26]
  - scenarios: [published-calls]
    repos: &repos [ripgrep, gin, nx-examples, flask, code-du-travail-numerique, create-t3-turbo, next.js]
    backends: [codeindex, serena-1.6.1, graphify-0.9.26]
  - scenarios: [published-payloads]
    repos: *repos
    backends: [codeindex-engine]
  - scenarios: [published-grep]
    repos: *repos
    backends: [grep-lines]
  - scenarios: [published-payloads]
    repos: [create-t3-turbo]
    backends: [codeindex, codeindex-concise, codeindex-body, serena-1.6.1, serena-1.6.1-body]
  - scenarios: [published-first-hit]
    repos: [flask, create-t3-turbo]
    backends: [serena-1.6.1]
  - scenarios: [cold-index]
    repos: *repos
    backends: [codeindex, ctags, serena-1.6.1, graphify-0.9.26]

backends:
  scip-typescript-plain:
    extends: scip-typescript
    about: >
      The same indexer on the repo as it is, as the published comparison ran it. In a monorepo it resolves neither
      workspace packages nor the path aliases of inner projects.
    tasks:
      scip-index:
        run: [scip-typescript, index, --no-progress-bar, --infer-tsconfig, --output, "{{ home }}/index.scip"]

  serena-1.6.1-body:
    extends: serena-1.6.1
    about: Serena 1.6.1, asked for each declaration's source as well.
    tasks:
      find-symbol:
        args: {include_body: true}
