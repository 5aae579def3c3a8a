# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  typescript-language-server:
    about: TypeScript's own tsserver, behind a language server. The repo's dependencies are not installed.
    languages: [typescript, javascript]
    engine: typescript
    install: {npm: [typescript@5.9.3, typescript-language-server@5.1.3]}
    version: {run: [typescript-language-server, --version]}
    caveat: Its first start includes linking the workspace's packages.
    server:
      speaks: lsp
      # With nothing installed, a workspace's packages are not linked. The key's adapter links them, once.
      run:
        - sh
        - -c
        - 'test -e tsconfig.key.json || node "$0" "$1" --version >&2; exec typescript-language-server --stdio'
        - "{{ here }}/adapters/typescript_key.mjs"
        - "{{ programs.tsc }}"
      initialize:
        initializationOptions:
          disableAutomaticTypingAcquisition: true # It would download types.
          # The syntax server answers from one file alone while a project loads.
          tsserver: {useSyntaxServer: never}
      projects: [tsconfig.json, jsconfig.json] # It searches only projects that have a file open.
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
        caveat: Asked for all uses, since its call hierarchy stops at a project's edge and skips functions that a call makes.
      find-symbol:
        call: workspace/executeCommand
        args: {command: typescript.tsserverRequest, arguments: [navto, {searchValue: "{{ case.symbol }}"}]}
        reply: {locations: {select: "body[].{path: file, line: start.line}"}}
        caveat: Asked by tsserver's own command, whose reply is JSON, since workspace/symbol searches one project only.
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

  typescript-language-server-symbols:
    extends: typescript-language-server
    about: The same server, asked by workspace/symbol and the call hierarchy, each of which searches one project.
    tasks:
      find-callers:
        first: [{call: textDocument/prepareCallHierarchy, at: *at, pick: {select: "@"}}]
        call: callHierarchy/incomingCalls
        at: null
        args: {item: "{{ picked }}"}
        caveat: null
      find-symbol:
        call: workspace/symbol
        args: {command: null, arguments: null, query: "{{ case.symbol }}"}
        reply: null
        caveat: null
