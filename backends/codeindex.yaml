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
      go-to-definition:
        call: find_symbol
        args: {repo: "{{ repo.dir }}", namePath: '{{ case.qualified | replace("::", "/") | replace(".", "/") if case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.symbol }}'}
        reply: &lines {locations: {select: "[].{path: file, line: line}"}}
        caveat: Looks the name up, and cannot be told where it is used.
      find-uses:
        call: grep
        args:
          repo: "{{ repo.dir }}"
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}\b'
          globs: &sources # Its globs know no braces.
            - '**/*.{{ case.file.rpartition(".")[2] }}'
            - '{{ "**/*.ts" if "script" in repo.language else case.file }}'
            - '{{ "**/*.tsx" if "script" in repo.language else case.file }}'
            - '{{ "**/*.js" if "script" in repo.language else case.file }}'
            - '{{ "**/*.jsx" if "script" in repo.language else case.file }}'
          maxHits: 100000
        reply: *lines
        caveat: &by-name A search for the name, which cannot tell whose a shared name is.
      find-callers:
        call: grep
        args:
          repo: "{{ repo.dir }}"
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}(::)?[(<]'
          globs: *sources
          maxHits: 100000
        reply: *lines
        caveat: *by-name
      file-overview:
        call: symbols_overview
        args: {repo: "{{ repo.dir }}", file: "{{ case.file }}"}
      list-symbols:
        run: [codeindex, symbols, --repo, "{{ repo.dir }}"]

  codeindex-graph:
    extends: codeindex
    about: codeindex, asked for callers through its call graph in place of its text search.
    tasks:
      find-callers:
        call: callers
        args: {pattern: null, globs: null, maxHits: null, name: "{{ case.symbol }}"}
        reply: {locations: {select: "callers[].{path: file, line: line}"}}
        caveat: Takes only a name, so it cannot be told which of several is meant.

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
      go-to-definition: &not-asked
        na: The adapter has no call for it.
      find-uses: *not-asked
      find-callers: *not-asked
      file-overview: null
      list-symbols: null
