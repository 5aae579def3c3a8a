# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: symbols
title: "Symbol tools: codeindex, ctags, Serena and Graphify"
about: >
  These tools do different jobs. ctags writes a flat list of declarations, codeindex and Graphify also link files
  by their syntax, and Serena asks a language server, which knows types. So each table compares one operation, and
  a wrong answer's time does not count. Installs and downloads are never timed.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/symbols.yaml]

not_applicable:
  - when: backend.family in ["serena", "graphify"] and repo.files > 8000
    reason: "Too large for a full index at benchmark time ({{ repo.files }} files)."

matrix:
  - scenarios: [cold-index, warm-index, one-file-index, symbol-answers, symbol-calls]
    repos: &repos [ripgrep, gin, nx-examples, flask, flask-release, code-du-travail-numerique, create-t3-turbo, next.js]
    backends: [codeindex, ctags, serena, graphify]
  - scenarios: [symbol-activation]
    repos: *repos
    backends: [codeindex, serena, graphify]
  - scenarios: [symbol-engine, symbol-callers]
    repos: *repos
    backends: [codeindex-engine]
  - scenarios: [symbol-table]
    repos: *repos
    backends: [codeindex]
  - scenarios: [symbol-payloads]
    repos: *repos
    backends: [ctags, graphify, serena, serena-body, codeindex, codeindex-concise, codeindex-body, codeindex-engine]
  - scenarios: [symbol-grep]
    repos: *repos
    backends: [grep-lines]
  # What the cases give away.
  - scenarios: [symbol-answers]
    repos: [flask-release, gin, nx-examples]
    backends: [blind-biggest-1, blind-biggest-3, blind-biggest-10, blind-most-imported, blind-echo, blind-own-folder]
  - scenarios: [symbol-calls, symbol-table, symbol-grep]
    repos: [flask-release]
    backends: [blind-every-file, blind-every-line, blind-own-lines]
  - scenarios: [cold-index, one-file-index]
    repos: [flask-release]
    backends: [blind-newest]
