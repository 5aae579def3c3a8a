# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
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
      go-to-definition: &no-names
        na: It names files, and cannot tell a declaration, a use or a call from a mention.
      find-uses: *no-names
      find-callers: *no-names
      search-text:
        call: search
        args: {query: "{{ case.query }}"}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {drop: ['^engine_ms: [\d.]+\n']}
        traits: {case: insensitive, match: substring, cap: none, skips: binary files}
        caveat: >
          Finds nothing for a query under three characters. Its round trip includes the adapter's Python MCP
          server; the engine time is SQLite's own.

  fts5-unicode61:
    extends: fts5-trigram
    about: SQLite FTS5 with its default tokenizer, which indexes words, through the adapter in adapters/fts5.py.
    vars: {tokenizer: unicode61}
    tasks:
      search-text:
        traits: {match: word}
        caveat: >
          Splits words at "_" and punctuation, and finds no part of a word. Its round trip includes the adapter's
          Python MCP server; the engine time is SQLite's own.
      search-ranked:
        call: search
        args: {query: "{{ case.symbol }}", best: 10}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {drop: ['^engine_ms: [\d.]+\n']}
        traits: {case: insensitive, match: BM25 over files, cap: 10 files}

  fts5-trigram-cli:
    extends: fts5-trigram
    about: The index of fts5-trigram, asked by a new process for every question.
    server: null
    tasks:
      search-text: &fts5-command
        run: ["{{ python }}", -I, -S, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", search, --, "{{ case.query }}"]
        caveat: Most of its time is the start of Python; the engine time is SQLite's own, on a new connection.

  fts5-unicode61-cli:
    extends: fts5-unicode61
    about: The index of fts5-unicode61, asked by a new process for every question.
    server: null
    tasks:
      search-text: *fts5-command
      search-ranked: null
