# yaml-language-server: $schema=schemas/spec.schema.json
# How each tool is installed, started and asked.
include: [tasks.yaml]

backends:
  ctags:
    about: Universal Ctags writes one sorted file of declarations, and readtags looks a name up in it.
    install: {conda: [universal-ctags=6.2]}
    version: {run: [ctags, --version], match: 'Universal Ctags ([\d.]+)'}
    artifacts: ["{{ home }}/tags"]
    tasks:
      index:
        # Without the language map, ctags skips .tsx files in silence.
        run: [ctags, --options=NONE, "--langmap=TypeScript:+.tsx.mts.cts", --fields=+n, -R, -f, "{{ home }}/tags", .]
      find-symbol:
        run: [readtags, -t, "{{ home }}/tags", -e, -n, "-", "{{ case.symbol }}"]
        caveat: Also lists import aliases and Markdown headings.
      file-overview:
        run: [readtags, -t, "{{ home }}/tags", -Q, "(eq? $input {{ case.file | tojson }})", -l]
      search-text:
        na: It indexes declarations only.

  graphify:
    about: Graphify parses the repo into a graph, and serves it over MCP.
    install: {pypi: ["graphifyy[mcp]==0.9.113"]}
    version: {run: [graphify, --version], match: 'graphify ([\d.]+)'}
    env: {GRAPHIFY_NO_AUTO_REFRESH: "1"}
    artifacts: [graphify-out/graph.json]
    server:
      run: [graphify-mcp, "{{ repo.dir }}/graphify-out/graph.json"]
    tasks:
      index:
        run: [graphify, update, "{{ repo.dir }}"]
      find-symbol:
        call: get_node
        args: {label: "{{ case.symbol }}"}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        caveat: Matches labels loosely and ignores case.
      file-overview:
        na: It has no tool that lists a file's declarations.
      search-text:
        na: It has no text search.

  ripgrep:
    about: The baseline with no index. It reads the repo anew for every question.
    install: {conda: [ripgrep=15.2.0]}
    version: {run: [rg, --version], match: 'ripgrep ([\d.]+)'}
    tasks:
      index:
        na: It keeps no index.
      find-symbol:
        run:
          - rg
          - --no-config
          - --line-number
          - --regexp
          - '\b(def|class|fn|func|function|struct|enum|trait|type|interface|const|static|let|var)\s+(\([^)]*\)\s*)?{{ case.symbol | regex_escape }}\b'
          - --regexp
          - '^{{ case.symbol | regex_escape }}\s*(:.*)?=[^=]'
          - .
        ok_exit: [0, 1]
        caveat: A pattern for the name after a declaring keyword, or before "=" at the start of a line. It parses nothing.
      search-text:
        run: [rg, --no-config, --files-with-matches, --fixed-strings, --hidden, --, "{{ case.query }}", .]
        ok_exit: [0, 1]
        traits: {case: sensitive, match: substring}

  fts5-trigram:
    about: SQLite FTS5 over the contents of every text file, through the adapter in adapters/fts5.py.
    vars: {tokenizer: trigram}
    version: {run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", --version], match: 'SQLite ([\d.]+)'}
    artifacts: ["{{ home }}/index.db"]
    server:
      run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", serve]
    tasks:
      index:
        run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", index, --tokenizer, "{{ vars.tokenizer }}"]
      find-symbol:
        na: It cannot tell a declaration from a mention.
      search-text:
        call: search
        args: {query: "{{ case.query }}"}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {drop: ['^engine_ms: [\d.]+\n']}
        traits: {case: insensitive, match: substring}
        caveat: >
          Finds nothing for a query under three characters. Its round trip includes the adapter's Python MCP
          server; the engine time is SQLite's own.
