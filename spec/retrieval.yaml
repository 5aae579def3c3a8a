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
  - scenarios: [history-queries]
    repos: &with-history [flask-history, gin, ripgrep]
    backends: &tools [bm25-chunks, minilm-chunks, semble, probe, probe-json, codegraph-optave-minilm, lean-ctx,
                      codegraph-colby, code-review-graph, blind-biggest-10, blind-most-imported]
  - {scenarios: [docstring-queries], repos: &documented [flask-release, gin, ripgrep], backends: *tools}
  - {scenarios: [history-queries], repos: *with-history, backends: &swept [bm25-chunks, semble, probe], vars: &fewer {limit: [3]}}
  - {scenarios: [docstring-queries], repos: *documented, backends: *swept, vars: *fewer}
