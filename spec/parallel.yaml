# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: parallel
title: Several callers at once
about: >
  Agents send calls in parallel. Here 1, 4 and 16 callers ask one tool where names are defined, each making its next
  call when its last is answered. A server gets them all in one session, and a command is started once for each.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../scenarios.yaml, ../reports/parallel.yaml]

matrix:
  - scenarios: &parallel [parallel-1, parallel-4, parallel-16]
    repos: [flask-release, gin, rxjs]
    backends: [ripgrep, ctags, codegraph-colby, serena]
  - {scenarios: *parallel, repos: [flask-release], backends: [serena-http, pyright, pyrefly]}
  - {scenarios: *parallel, repos: [gin], backends: [gopls]}
  - {scenarios: *parallel, repos: [rxjs], backends: [typescript-language-server]}
