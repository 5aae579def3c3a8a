# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  jedi-language-server:
    about: Jedi, the static analyser behind many Python editors, as a language server.
    languages: [python]
    install: {pypi: [jedi-language-server==0.47.0]}
    version: {run: [jedi-language-server, --version]}
    server:
      speaks: lsp
      run: [jedi-language-server]
      initialize:
        initializationOptions:
          diagnostics: {enable: false}
          workspace: {extraPaths: ["{{ repo.dir }}/src"], symbols: {maxSymbols: 0}}
      ready: {call: workspace/symbol, args: {query: "{{ nonce }}"}}
    tasks:
      go-to-definition:
        call: textDocument/definition
        at: &at {file: "{{ case.file }}", line: "{{ case.line }}", column: "{{ case.column }}"}
      find-uses:
        call: textDocument/references
        at: *at
      find-callers:
        call: textDocument/references
        at: *at
        caveat: It has no call hierarchy, so it is asked for all uses.
      find-symbol:
        call: workspace/symbol
        args: {query: "{{ case.symbol }}"}
        caveat: It finds only top-level names.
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
