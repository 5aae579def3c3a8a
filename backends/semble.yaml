# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  semble:
    about: semble ranks tree-sitter chunks by BM25 and static embeddings together, and serves them over MCP.
    install:
      pypi: ["semble[mcp]==0.7.0", tokenizers==0.23.3] # With tokenizers 1.0, its model does not load.
      model: {name: "{{ vars.model }}", default: &potion minishlab/potion-code-16M-v2}
      optional: true
    vars: {model: *potion, limit: 10, snippet_lines: 10} # Its own limit is 5.
    version: {run: [semble, --version]}
    env: {SEMBLE_MODEL_NAME: "{{ install.model }}", SEMBLE_CACHE_LOCATION: "{{ home }}/semble", HF_HUB_OFFLINE: "1"}
    artifacts: ["{{ home }}/semble/*/index*"]
    server:
      run: [semble]
      # It loads its model and its index at the first search.
      ready: {call: search, args: {query: ready, repo: "{{ repo.dir }}", top_k: 1}}
    tasks:
      # It has no command that only builds. Its first search does, and saves the index.
      index:
        run: [semble, search, index, ., --top-k, "1", --max-snippet-lines, "0"]
      find-by-description:
        call: search
        args:
          query: "{{ case.query }}"
          repo: "{{ repo.dir }}"
          top_k: "{{ vars.limit | int }}"
          max_snippet_lines: "{{ vars.snippet_lines | int }}"
        error_if: '\A[^{]' # A failure is a sentence.
        reply: {locations: {select: "results[].{path: file_path, line: start_line, end: end_line}"}}
        traits: {match: BM25 and embeddings of chunks, skips: "files over 1 MB, and all but source code"}
      # It fills its list whatever it is asked, so a longer one would name the changed file by chance.
      find-changed:
        call: search
        args: {query: "{{ case.query }}", repo: "{{ repo.dir }}", top_k: 1}
        error_if: '\A[^{]'
        reply: {locations: {select: "results[].{path: file_path, line: start_line, end: end_line}"}}
        caveat: It has no symbol lookup, so this is the best result of a search for the name.
