# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  code-index-mcp:
    about: code-index-mcp keeps each file's symbols in SQLite, hands text search to ripgrep, and serves both over MCP.
    # It searches with the first of ugrep, ripgrep, ag and grep that is on the PATH.
    install: {pypi: [code-index-mcp==2.17.1], conda: [ripgrep=15.2.0]}
    version: {run: [python, -c, "import importlib.metadata as m; print(m.version('code-index-mcp'))"]}
    env: {FILE_WATCHER_ENABLED: "false"}
    artifacts: ["{{ home }}/.tmp/code_indexer/*/index.db", "{{ home }}/.tmp/code_indexer/*/index.shallow.json"]
    server:
      run: [code-index-mcp, --project-path, "{{ repo.dir }}"]
    tasks:
      index:
        call: build_deep_index
        args: {}
        caveat: Always a full build. It has no command for it, so a cold build includes the start of its server.
      find-symbol:
        na: Its symbol lookup must be told the declaring file.
      references:
        call: get_symbol_body
        args: {file_path: "{{ case.file }}", symbol_name: "{{ case.symbol }}"}
        empty_if: '^  "status": "error"'
        reply: {ignore: ['^  "(code|docstring)": .*']}
        caveat: Returns the symbol's source with its callers. Only the callers are graded; all counts as tokens.
      file-overview:
        call: get_file_summary
        args: {file_path: "{{ case.file }}"}
        error_if: '^  "status": "needs_deep_index"'
      search-text:
        call: search_code_advanced
        args: {pattern: "{{ case.query }}", regex: false, max_results: 1000000}
        error_if: '\A\{\n  "error"'
        capped_if: '^    "has_more": true'
        reply: {ignore: ['^      "text": .*']}
        traits: {case: sensitive, match: substring, cap: none, skips: "hidden and binary files, and build folders"}
        caveat: Runs ripgrep for every question, and returns each matching line.
