# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  codeindex:
    about: codeindex parses the repo with tree-sitter into a symbol table and a link graph, and serves them over MCP.
    install: {npm: ["@maxgfr/codeindex@2.15.0"], optional: true}
    # An unrelated program has the same name, and only the help text tells them apart.
    version: {run: [codeindex, --help], match: '^codeindex engine v([\d.]+)'}
    artifacts:
      - .codeindex/graph.json
      - .codeindex/symbols.json
      # It holds the source files' modification times.
      - {path: .codeindex/cache.json, compare: false}
    server:
      run: [codeindex, mcp]
    tasks:
      index:
        run: [codeindex, index, --repo, "{{ repo.dir }}", --out, "{{ repo.dir }}/.codeindex"]
      find-symbol:
        call: find_symbol
        args: {repo: "{{ repo.dir }}", namePath: "{{ case.symbol }}"}
      references:
        call: find_references
        args: {repo: "{{ repo.dir }}", name: "{{ case.symbol }}"}
        caveat: Matches by name, and also lists the documents that mention it.
      file-overview:
        call: symbols_overview
        args: {repo: "{{ repo.dir }}", file: "{{ case.file }}"}
      list-symbols:
        run: [codeindex, symbols, --repo, "{{ repo.dir }}"]

  codeindex-concise:
    extends: codeindex
    about: codeindex, asked for locations without signatures.
    caveat: Release 2.15.0 ignores the argument "concise"; pass a later one with --program.
    tasks:
      find-symbol:
        args: {concise: true}

  codeindex-body:
    extends: codeindex
    about: codeindex, asked for each declaration's source as well.
    tasks:
      find-symbol:
        args: {includeBody: true}

  codeindex-engine:
    extends: codeindex
    about: The library behind codeindex, called on a scan held in memory, through adapters/codeindex_engine.mjs.
    caveat: Its round trip includes the adapter; the engine time is that of the library call alone.
    artifacts: null
    server:
      run: [node, "{{ here }}/adapters/codeindex_engine.mjs", "{{ programs.codeindex }}", "{{ repo.dir }}"]
    tasks:
      index:
        na: The adapter scans the repo when it starts, and saves nothing.
      find-symbol:
        args: {repo: null, namePath: null, name: "{{ case.symbol }}"}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      references:
        args: {repo: null}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      caller-index:
        call: caller_index
        args: {}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      file-overview: null
      list-symbols: null
