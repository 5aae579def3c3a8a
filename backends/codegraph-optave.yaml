# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  codegraph-optave:
    about: "@optave/codegraph parses the repo into a SQLite graph, and serves it over MCP. Installing it needs a C++ compiler."
    install: {npm: ["@optave/codegraph@3.11.2"], conda: [nodejs=22.22.3], scripts: true}
    version: {run: [codegraph, --version]}
    env: {NO_UPDATE_CHECK: "1"}
    artifacts: [.codegraph/graph.db]
    server:
      run: [codegraph, mcp]
    tasks:
      index:
        run: [codegraph, build, --engine, native, .]
      find-symbol:
        call: where
        args: {target: "{{ case.symbol }}"}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"uses": \[\n[\s\S]*?^ {6}\]']}
        traits: {case: insensitive, cap: 50 symbols}
        caveat: Matches any part of a name. The reply also lists each match's uses, which count as tokens but are not graded.
      references:
        call: query
        args: {name: "{{ case.symbol }}", file: "{{ case.file }}", depth: 1, limit: 100}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"callees": \[\n[\s\S]*?^ {6}\]', '^ {6}"file": .*']}
        caveat: Lists only the calls that it can resolve. The reply also lists what the symbol calls, which counts as tokens but is not graded.
      file-overview:
        call: brief
        args: {file: "{{ case.file }}"}
      search-text:
        na: It has no text search.
