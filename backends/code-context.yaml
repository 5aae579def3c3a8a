# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  code-context:
    about: code-context ranks chunks of code by BM25, and by embeddings if it has its model. Here it has none.
    install: {npm: ["@infino-ai/code-context@0.3.0"], conda: [nodejs=22.22.3], optional: true}
    # Its own --version says 0.1.4 in this release.
    version: {run: [node, -p, "require(process.argv[1]).version", "{{ install.npm }}/node_modules/@infino-ai/code-context/package.json"]}
    env: {CX_AUTO_INDEX: "0", CX_AUTO_SYNC: "0", CX_NO_EMBED: "1", CX_NO_RECEIPT: "1", CX_MAX_FILES: "1000000"}
    artifacts: [.infino]
    server:
      run: [cx, mcp]
    tasks:
      index:
        run: [cx, index, --no-embed]
      search-ranked: &code-context-search
        call: search
        args: {query: "{{ case.symbol }}", k: 10}
        metrics: {engine_ms: '^  "took_ms": ([\d.]+)'}
        reply: {drop: ['^  "took_ms": .*\n'], ignore: ['^ *"(query|content|symbol|note)": .*']}
        traits: {case: insensitive, match: BM25 over chunks, cap: 10 chunks, skips: files over 1 MB}
        caveat: It has no symbol lookup, so this is its ranked search for the name.
      find-symbol: *code-context-search
      references:
        na: It has no tool for references.
      file-overview:
        na: It has no tool that lists a file's declarations.
      go-to-definition: &no-names
        na: It ranks chunks by their words, and follows no name to its declaration or its uses.
      find-uses: *no-names
      find-callers: *no-names
      search-text:
        na: It ranks chunks by their words, and has no literal search.

  code-context-sync:
    extends: code-context
    about: code-context with its own sync on. A question starts one in the background, at most every 30 s.
    env: {CX_AUTO_SYNC: null}
