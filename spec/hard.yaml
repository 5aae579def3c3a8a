# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: hard
title: What grep cannot answer
about: >
  Definitions, uses and callers in five languages, graded by line against each language's compiler. Half of the
  names are shared by several declarations, where a text search cannot tell which is meant. Every tool is set
  against ripgrep, asked as a skilled user would ask it.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/hard.yaml]

matrix:
  - scenarios: &hard [hard-definitions, hard-uses, hard-callers]
    repos: &repos [flask-release, gin, ripgrep, rxjs, gson]
    backends: [ripgrep, ripgrep-word, ast-grep, ctags, serena, graphify, codegraph-colby, codegraph-optave,
               code-review-graph, code-index-mcp, lean-ctx, codeindex, codedb, global]
  - scenarios: [hard-callers]
    repos: *repos
    backends: [code-index-mcp-graph, lean-ctx-graph, codeindex-graph]
  - {scenarios: [hard-definitions], repos: *repos, backends: [lean-ctx-graph]}
  # The blind controls that have any chance by line.
  - scenarios: *hard
    repos: *repos
    backends: [blind-own-lines, blind-own-file]
  # Tools for one language.
  - {scenarios: *hard, repos: [flask-release], backends: [pyright, ty, pyrefly, jedi-language-server]}
  - {scenarios: *hard, repos: [gin], backends: [gopls]}
  - {scenarios: *hard, repos: [ripgrep], backends: [rust-analyzer]}
  - {scenarios: *hard, repos: [rxjs], backends: [typescript-language-server]}
  - {scenarios: [hard-callers], repos: [rxjs], backends: [typescript-language-server-symbols]}
  - {scenarios: *hard, repos: [gson], backends: [jdtls, cscope]}
  # None of the five is in C or C++, so its cells are n/a.
  - {scenarios: *hard, repos: [gson], backends: [clangd]}
