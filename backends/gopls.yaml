# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  gopls:
    about: The Go team's language server. The repo's modules are not downloaded.
    languages: [go]
    engine: go/types
    install: {conda: [gopls=0.20.0, go-nocgo=1.26]}
    version: {run: [gopls, version], match: 'gopls (\S+)'}
    env: {GOPROXY: "off", GOTOOLCHAIN: local}
    files:
      .config/go/telemetry/mode: "off"
      Library/Application Support/go/telemetry/mode: "off"
    server:
      speaks: lsp
      run: [gopls]
      settings: {gopls: {symbolMatcher: caseSensitive, symbolScope: workspace}}
      ready: {notification: $/progress, match: Finished loading packages}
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
            pick: {select: "[@, [].children[]][]", when: 'picked.name.split(".")[-1] == case.symbol'}
        call: textDocument/references
        at: *file
        args: {position: "{{ picked.selectionRange.start }}"}
      file-overview:
        call: textDocument/documentSymbol
        at: *file
        reply: {drop: ['^{{ case.file | regex_escape }}:']} # The server does not repeat the path.
