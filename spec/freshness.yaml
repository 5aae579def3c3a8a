# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: freshness
title: Which tool keeps up with edits
about: >
  A file is edited, deleted or renamed, or git switches commits, while each tool runs with its watcher on. A language
  server is told of the change, as by an editor. ripgrep keeps no index, so it is the control that is never stale.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/freshness.yaml]

matrix:
  - scenarios: [freshness]
    repos: [flask-release, gin, ripgrep]
    backends: [ripgrep, codedb, codeindex, codegraph-colby, codegraph-optave-watch, code-review-graph-watch,
               code-index-mcp-watch, code-context-sync, lean-ctx, lean-ctx-graph-watch, semble, serena, ctags,
               global, fts5-trigram-cli, blind-newest]
  # Each change costs it 20 s, with the undoing.
  - {scenarios: [freshness], repos: &flask [flask-release], backends: [graphify-watch]}
  # Tools that have no watcher, and are meant to be run again.
  - {scenarios: [freshness-with-update], repos: *flask, backends: [ripgrep, ctags, global, fts5-trigram-cli]}
  # Tools for one language.
  - {scenarios: [freshness], repos: *flask, backends: [pyright, ty, pyrefly, jedi-language-server]}
  - {scenarios: [freshness], repos: [gin], backends: [gopls]}
  - {scenarios: [freshness], repos: [ripgrep], backends: [rust-analyzer]}
  - {scenarios: [freshness], repos: [rxjs], backends: [ripgrep, typescript-language-server]}
  - {scenarios: [freshness], repos: [gson], backends: [ripgrep, jdtls, cscope-updating]}
  - {scenarios: [freshness-with-update], repos: [gson], backends: [ripgrep, cscope]}
  # These read their index once, or replay an answer, so most changes cost the whole limit.
  - {scenarios: [freshness], repos: [flask-release], backends: [bm25-chunks, lean-ctx-cached]}
