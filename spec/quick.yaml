# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: quick
title: Five code-search tools on Flask
about: >
  A first look that takes a couple of minutes: one small repo, three kinds of question, and few runs.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/quick.yaml]

scenarios:
  quick-symbols:
    about: Symbols that one file declares, sampled across the repo, asked on a built index.
    setup: [index, start]
    measure: [find-symbol]
    cases: {generate: symbols, count: 12}
    runs: 10
    sessions: 4
  quick-search:
    about: One string of each kind, from a language keyword to one that is nowhere, asked on a built index.
    setup: [index, start]
    measure: [search-text]
    cases: {generate: queries, count: 1}
    runs: 10
    sessions: 4
  quick-definitions:
    about: Uses of a name, each to be traced to the line that declares it. In half of them, several declarations share the name.
    setup: [index, start]
    measure: [go-to-definition]
    cases: {generate: definitions, count: 20, indexers: [scip-python]}
    runs: 2
    sessions: 2

matrix:
  - scenarios: [cold-index, quick-symbols, quick-search]
    repos: [flask-release]
    backends: [ctags, ripgrep, fts5-trigram, graphify]
  - scenarios: [quick-definitions]
    repos: [flask-release]
    backends: [ctags, ripgrep, graphify, ty]
