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
    tasks:
      index:
        # It has one command for the first build and another for later ones; neither does the other's job.
        run: [sh, -c, "if [ -d .codegraph ]; then exec codegraph sync .; else exec codegraph init --yes .; fi"]
      find-symbol:
        call: codegraph_search
        args: {query: "{{ case.symbol }}"}
        error_if: &colby-no-index 'No CodeGraph project is loaded'
        empty_if: '\ANo results found'
        reply: {ignore: ['^(`|\*\*).*']} # Names and signatures.
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names, which also lists imports and near matches.
      references:
        call: codegraph_callers
        args: {symbol: "{{ case.symbol }}", file: "{{ case.file }}", limit: 100}
        error_if: *colby-no-index
        empty_if: '\A(No callers found|Symbol ".*" not found)'
        capped_if: '\(100 found\)'
        traits: {cap: 100 callers}
      file-overview:
        call: codegraph_node
        args: {file: "{{ case.file }}", symbolsOnly: true}
        error_if: *colby-no-index
        empty_if: '\ANo indexed file matches'
      search-text:
        na: It has no text search.
