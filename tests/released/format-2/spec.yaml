format: 1
name: released
title: A folder and a record that every later release must open
about: It holds lines, chains of calls, changes and calls in flight. None of its figures is a result.
include: [builtin:backends.yaml, builtin:scenarios.yaml]

repos:
  small: {source: {path: repo}}

scenarios:
  lines:
    setup: [index]
    measure: [go-to-definition, find-uses]
    cases: &cases
      - id: thing
        stratum: unique
        symbol: AlphaThing
        qualified: AlphaThing
        file: src/beta.py
        line: 5
        column: 12
        expect: {locations: ["src/alpha.py:5"], tasks: {find-uses: {locations: ["src/beta.py:5"]}}}
    runs: 2
  two-callers:
    in_flight: 2
    setup: [index]
    measure: [go-to-definition]
    cases: *cases
    runs: 2

matrix:
  - {scenarios: [cold-index], repos: [small], backends: [ctags]}
  - {scenarios: [lines, two-callers, freshness], repos: [small], backends: [ripgrep, ctags]}
