# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: retrieval
title: Finding code from a description
about: >
  Questions in plain words, taken from each repo's own commit subjects and documentation, and graded by function.
  The two sources are reported apart. Two plain baselines, BM25 and all-MiniLM-L6-v2 over the same chunks, show
  what a tool adds.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/retrieval.yaml]

matrix:
  - scenarios: &both [history-queries, docstring-queries]
    repos: &repos [flask, gin, ripgrep]
    backends: &tools [bm25-chunks, minilm-chunks, semble, probe, probe-json, codegraph-optave-minilm, lean-ctx,
                      codegraph-colby, code-review-graph, blind-biggest-10, blind-most-imported]
  # It needs no git host, and has no history.
  - {scenarios: [docstring-queries], repos: [flask-release], backends: *tools}
  - {scenarios: *both, repos: *repos, backends: &swept [bm25-chunks, semble, probe], vars: &fewer {limit: [3]}}
  - {scenarios: [docstring-queries], repos: [flask-release], backends: *swept, vars: *fewer}
