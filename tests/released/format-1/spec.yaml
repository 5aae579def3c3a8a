format: 1
name: released
title: A folder that every later release must open
about: It holds each kind of cell and sample. Its model is scripted, and none of its figures is a result.
include: [builtin:scenarios.yaml, builtin:lanes.yaml]

repos:
  small: {source: {path: repo}}

backends:
  broken:
    version: {run: [echo, "1"]}
    tasks:
      search-text: {run: [sh, -c, "echo no index >&2; exit 3"]}

scenarios:
  search:
    setup: [index, start]
    measure: [search-text]
    cases:
      - {id: both, query: AlphaThing}
      - {id: accent, query: Café}
      - {id: short, query: "1"}
    runs: 2
    sessions: 2
  questions:
    measure: [answer-question]
    cases:
      - {id: where, question: Where is AlphaThing declared?, reference: In src/alpha.py.}
    warmup: 0
    runs: 1
    agent:
      model: claude-sonnet-4-6
      driver: pydantic-ai
      judge: {model: claude-sonnet-4-6, rubric: {file: It names the file.}}

matrix:
  - {scenarios: [cold-index], repos: [small], backends: [ctags, fts5-trigram]}
  - {scenarios: [search], repos: [small], backends: [ripgrep, fts5-trigram, ctags, broken]}
  - {scenarios: [questions], repos: [small], backends: [files]}

reports:
  - title: Builds
    table:
      where: {scenario: cold-index}
      rows: [backend]
      values: [{label: time}, {metric: artifact_bytes}, {metric: determinism}]
  - title: Searches
    table:
      where: {scenario: search}
      rows: [backend]
      values: [{label: time}, {metric: answered}, {metric: tokens}]
    chart: {kind: intervals}
