# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  codegraph-colby:
    about: "@colbymchenry/codegraph parses the repo into a SQLite graph, and serves it over MCP."
    install: {npm: ["@colbymchenry/codegraph@1.6.1"], conda: [nodejs=22.22.3]}
    version: {run: [codegraph, --version]}
    env:
      DO_NOT_TRACK: "1"
      CODEGRAPH_TELEMETRY: "0"
      CODEGRAPH_NO_UPDATE_CHECK: "1"
      CODEGRAPH_NO_DOWNLOAD: "1"
      CODEGRAPH_NO_DAEMON: "1"
      CODEGRAPH_MCP_TOOLS: explore,search,callers,node # By default it lists only the first.
    artifacts: [.codegraph/codegraph.db, {path: .codegraph/codegraph.db-wal, compare: false}]
    server:
      run: [codegraph, serve, --mcp]
    each_task: {except: [index], error_if: No CodeGraph project is loaded}
    tasks:
      index:
        run: [codegraph, init, --yes, .]
        run_again: [codegraph, sync, .]
      find-by-description:
        call: codegraph_search
        args: {query: "{{ case.query }}", limit: 10}
        empty_if: '\ANo results found'
        reply: {ignore: ['^(`|\*\*).*']}
        traits: {match: words of names and signatures, cap: 10 symbols}
        caveat: Its makers advise codegraph_explore for such questions, but that reply is grouped by file, and is no ranking.
      find-symbol:
        call: codegraph_search
        args: {query: "{{ case.symbol }}"}
        empty_if: '\ANo results found'
        reply: {ignore: ['^(`|\*\*).*', '^  - .* \(edited \d.*']} # Names, signatures, and the files that it warns of.
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names, which also lists imports and near matches.
      references:
        call: codegraph_callers
        args: {symbol: "{{ case.symbol }}", file: "{{ case.file }}", limit: 100}
        empty_if: '\A(No callers found|Symbol ".*" not found)'
        capped_if: '\(100 found\)'
        traits: {cap: 100 callers}
      go-to-definition:
        # Of several definitions, those that its graph has the file of the use call; failing that, all.
        first:
          - call: codegraph_callers
            args: {symbol: '{{ case.qualified | replace("::", ".") if case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.symbol }}', limit: 100}
            pick:
              pattern: |-
                {% set called = "\\n(- .*\\n)*?- .* - " ~ case.file | regex_escape ~ ":" -%}
                ^\*\*.* — (?P<file>.+):(?P<line>\d+){{ called }}|\A(?![\s\S]* — .+:\d+{{ called }})
              limit: 20
        call: codegraph_node
        args:
          symbol: "{{ case.symbol }}"
          file: "{{ picked.file or none }}"
          line: "{{ picked.line | int if picked.line else none }}"
        reply: {locations: {pattern: '^(\*\*Location:\*\*|- `.*` \(\w+\) —) (?P<path>.+):(?P<line>\d+)$'}}
      find-uses:
        call: codegraph_callers
        args: &declared {symbol: "{{ case.qualified }}", file: "{{ case.file }}", limit: 100}
        capped_if: '\(100 found\)'
        reply:
          lines: false
          # For a use outside any function it gives the file, with a line of 1.
          locations: &listed {pattern: ['^- .* \(file\) - (?P<path>.+):1\b', '^- (?!.* \(file\) - ).* - (?P<path>.+):(?P<line>\d+)']}
        traits: {cap: 100 callers}
        caveat: Gives the line of each function that uses the name, not that of the use.
      find-callers:
        call: codegraph_callers
        args: *declared
        capped_if: '\(100 found\)'
        reply: {ignore: ['^.* — via import$'], locations: *listed}
        traits: {cap: 100 callers}
      file-overview:
        call: codegraph_node
        args: {file: "{{ case.file }}", symbolsOnly: true}
        empty_if: '\ANo indexed file matches'
      search-text:
        na: It has no text search.
