# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  pyrefly:
    about: Meta's type checker for Python, written in Rust, as a language server.
    languages: [python]
    install: {pypi: [pyrefly==1.4.1]}
    version: {run: [pyrefly, --version], match: 'pyrefly ([\d.]+)'}
    server:
      speaks: lsp
      # By default it answers while it is still indexing, and indexes 2,000 files at most.
      run: [pyrefly, lsp, --indexing-mode, lazy-blocking, --workspace-indexing-limit, "1000000"]
      initialize: {initializationOptions: {pyrefly: &settings {extraPaths: ["{{ repo.dir }}/src"]}}}
      settings: {python: {pyrefly: *settings}}
      projects: [pyproject.toml] # It indexes an inner project only once one of its files is open.
      ready: {call: workspace/symbol, args: {query: "{{ nonce }}"}}
    tasks:
      go-to-definition:
        call: textDocument/definition
        at: &at {file: "{{ case.file }}", line: "{{ case.line }}", column: "{{ case.column }}"}
      find-uses:
        call: textDocument/references
        at: *at
      find-callers:
        first: [{call: textDocument/prepareCallHierarchy, at: *at, pick: {select: "@"}}]
        call: callHierarchy/incomingCalls
        args: {item: "{{ picked }}"}
      find-symbol:
        call: workspace/symbol
        args: {query: "{{ case.symbol }}"}
      references:
        first:
          - call: textDocument/documentSymbol
            at: &file {file: "{{ case.file }}"}
            pick: {select: "[@, [].children[]][]", when: 'picked.name == case.symbol'}
        call: textDocument/references
        at: *file
        args: {position: "{{ picked.selectionRange.start }}"}
      file-overview:
        call: textDocument/documentSymbol
        at: *file
        reply: {drop: ['^{{ case.file | regex_escape }}:']} # The server does not repeat the path.
