# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  jdtls:
    about: Eclipse's language server for Java. The repo's dependencies are not downloaded.
    languages: [java]
    install: {conda: [jdtls=1.57.0, openjdk=25]}
    version: {run: [sh, -c, 'ls "$0/conda-meta"', "{{ install.conda }}"], match: '^jdtls-([\d.]+)'}
    caveat: >
      The repo is one Eclipse project of all its source folders, since a Maven or Gradle import downloads. It resolves
      nothing in a lambda that is passed to a missing library, such as JUnit's assertThrows.
    env:
      CONDA_PREFIX: "{{ install.conda }}"
      XDG_CACHE_HOME: "{{ home }}/.cache"
      # Java does not take its home from HOME. With a hosts file of its own, it looks up no name on the network.
      JDK_JAVA_OPTIONS: '-Duser.home="{{ home }}" -Djdk.net.hosts.file="{{ home }}/hosts"'
    files:
      hosts: 127.0.0.1 localhost
      .cache/tooling/gradle/versions.json: "[]" # Or it would fetch the list of Gradle's releases at every start.
    server:
      speaks: lsp
      run: [sh, -c, 'sh "$0" && exec jdtls -data "$HOME/data" -configuration "$HOME/configuration"',
            "{{ here }}/adapters/java_project.sh"]
      initialize:
        initializationOptions:
          settings: &settings
            java:
              import: {maven: {enabled: false}, gradle: {enabled: false}}
              autobuild: {enabled: false}
              edit: {validateAllOpenBuffersOnChanges: false}
              telemetry: {enabled: false}
              symbols: {includeSourceMethodDeclarations: true}
      settings: *settings
      # It reports ServiceReady while it is still indexing. A search waits for that.
      ready: {call: java/searchSymbols, args: {query: "*", sourceOnly: true, maxResults: 1}, match: ':\d'}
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
            pick: {select: "[@, [].children[]][]", when: 'picked.name.split("(")[0].split("<")[0] == case.symbol'}
        call: textDocument/references
        at: *file
        args: {position: "{{ picked.selectionRange.start }}"}
      file-overview:
        call: textDocument/documentSymbol
        at: *file
        reply: {drop: ['^{{ case.file | regex_escape }}:']} # The server does not repeat the path.
