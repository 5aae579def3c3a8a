# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: agent-issues
title: Finding the files behind a bug, with and without an index
about: >
  An agent gets a bug report and the repo as it was before the fix, and names the files that must change. Lanes
  differ only in their tools: the baseline has file tools, and each other lane has one MCP server as well. A saving
  means something only beside the share of tasks solved.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../lanes.yaml, ../reports/agents.yaml]

tasks:
  trace-calls:
    title: Following a symbol's calls
    about: Follow callers and callees to a set depth.
  trace-impact:
    title: Following what a change would affect
    about: Follow callers to a set depth.

backends:
  codegraph-optave-graph:
    extends: codegraph-optave
    about: "@optave/codegraph as its makers time it: built by either of its parsers, and asked to follow its graph."
    vars: {engine: native}
    tasks:
      index:
        run: [codegraph, build, --engine, "{{ vars.engine }}", .]
      trace-calls:
        call: query
        args: &traced {name: "{{ case.symbol }}", depth: "{{ case.depth | int }}", no_tests: true}
      trace-impact:
        call: fn_impact
        args: *traced

scenarios:
  agent-index-build:
    about: >
      What a lane's index costs: a full build in a fresh copy of the repo. It counts only if the tool then finds a
      declaration that was added beforehand. It needs no model.
    setup: [touch]
    before_each: [reset]
    measure: [index]
    verify: &finds-the-new-declaration
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: find-symbol, with: {symbol: "{{ touch.absent }}"}}
    warmup: 0
    runs: 3
    timeout: 1800

  agent-index-rebuild:
    about: The build command again, with the index in place and no file changed. It needs no model.
    setup: [touch, index]
    measure: [index]
    verify: *finds-the-new-declaration
    warmup: 0
    runs: 3
    timeout: 1800

  agent-index-traces:
    about: The graph, followed from one symbol, on a running server. It needs no model.
    setup: [index, start]
    measure: [trace-calls, trace-impact]
    cases:
      # The expected names are direct callers, as src/flask has them.
      - {id: method, depth: 1, repo: flask-5797, symbol: ensure_sync,
         expect: {contains: [dispatch_request, preprocess_request, process_response]}}
      - {id: depth-1, depth: 1, repo: flask-5797, symbol: find_best_app, expect: &caller {contains: [locate_app]}}
      - {id: depth-3, depth: 3, repo: flask-5797, symbol: find_best_app, expect: *caller}
      - {id: depth-5, depth: 5, repo: flask-5797, symbol: find_best_app, expect: *caller}
      - {id: depth-1, depth: 1, repo: next.js-89127, symbol: NextResponse}
      - {id: depth-3, depth: 3, repo: next.js-89127, symbol: NextResponse}
      - {id: depth-5, depth: 5, repo: next.js-89127, symbol: NextResponse}
    runs: 3
    timeout: 1800

  agent-index-queries:
    about: Five symbols, sampled across the repo, looked up on a built index and a running server. It needs no model.
    setup: [index, start]
    measure: [find-symbol]
    cases: {generate: symbols, count: 5}
    sessions: 3
    timeout: 1800

matrix:
  - scenarios: [agent-bugs]
    repos: [flask-5797, flask-4grg, flask-5799, flask-5917, flask-5928, flask-68rp]
    backends: [files, with-codegraph-optave, with-codegraph-colby, with-serena, with-graphify]
  - scenarios: [agent-bugs]
    repos: [next.js-89127, next.js-88589, next.js-88999, next.js-90181, next.js-89202]
    backends: [files, with-codegraph-optave]
  - scenarios: [agent-index-build, agent-index-rebuild, agent-index-queries]
    repos: [flask-5797]
    backends: [codegraph-optave, codegraph-colby, serena, graphify]
  - scenarios: [agent-index-build, agent-index-rebuild, agent-index-queries]
    repos: [next.js-89127]
    backends: [codegraph-optave]
  - scenarios: [agent-index-build, agent-index-rebuild]
    repos: &timed [flask-5797, next.js-89127]
    backends: [codegraph-optave-graph]
    vars: {engine: [wasm]}
  - {scenarios: [agent-index-traces], repos: *timed, backends: [codegraph-optave-graph]}

reports:
  - title: What the agents' indexes cost
    text: A lane's index is built before its runs, so none of this is in their time.
    table:
      where: {scenario: [agent-index-build, agent-index-rebuild, agent-index-queries]}
      rows: [repo, backend]
      values:
        - {metric: ready_ms, label: build, where: {scenario: agent-index-build}, format: s}
        - {metric: ready_ms, label: nothing changed, where: {scenario: agent-index-rebuild}, format: s}
        - {label: index size, where: {scenario: agent-index-build}, metric: artifact_bytes}
        - {label: lookup, where: {scenario: agent-index-queries}, interval: true}

  - title: Following the graph
    text: On Flask, a reply must name direct callers. Nothing checks the deeper ones, or any on Next.js.
    table:
      where: {scenario: agent-index-traces}
      rows: [repo, backend, task, case]
      values:
        - {label: time}
        - {metric: tokens}
