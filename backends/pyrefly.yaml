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
      # By default it answers while it is still indexing. With no pyrefly.toml, it takes an example for a project apart.
      run: [sh, -c, 'test -e pyrefly.toml || grep -qs "^.tool.pyrefly" pyproject.toml || touch pyrefly.toml;
                     exec pyrefly lsp --indexing-mode lazy-blocking']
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
