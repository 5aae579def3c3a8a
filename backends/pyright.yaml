# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  pyright:
    about: Microsoft's type checker for Python, as a language server.
    languages: [python]
    engine: pyright
    install: {npm: [pyright@1.1.414]}
    version: {run: [pyright, --version], match: 'pyright ([\d.]+)'}
    server:
      speaks: lsp
      # A repo's own settings say which files to check, and often leave the tests out. It then finds no use there.
      run: [sh, -c, 'rm -f pyrightconfig.json && echo {} > pyrightconfig.json && exec pyright-langserver --stdio']
      settings:
        python:
          pythonPath: "{{ home }}/no-python" # Or it would read the packages of the machine's own.
          analysis: {autoSearchPaths: true} # Finds src/.
      ready: {notification: window/logMessage, match: 'Found \d+ source file'}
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
