# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  ty:
    about: Astral's type checker for Python, written in Rust, as a language server.
    languages: [python]
    install: {pypi: [ty==0.0.104]}
    version: {run: [ty, --version], match: 'ty ([\d.]+)'}
    server:
      speaks: lsp
      run: [ty, server]
      settings: {ty: {diagnosticMode: "off"}}
      ready: {call: workspace/symbol, args: {query: a}, match: ':\d'}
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
