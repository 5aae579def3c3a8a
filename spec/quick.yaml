# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: quick
title: Four code-search tools on Flask
about: >
  A first look that takes a couple of minutes: one small repo, two kinds of question, and few runs.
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

matrix:
  - scenarios: [cold-index, quick-symbols, quick-search]
    repos: [flask-release]
    backends: [ctags, ripgrep, fts5-trigram, graphify]
