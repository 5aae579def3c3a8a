# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  rust-analyzer:
    about: The Rust project's language server. The user supplies it; no crates are fetched.
    languages: [rust]
    engine: rust-analyzer
    version: &version {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    parts:
      cargo:
        install: {conda: [rust=1.96, rust-src=1.96]}
        version: {run: [cargo, --version], match: 'cargo ([\d.]+)'}
      rust-analyzer: {version: *version} # As a part, a rustup stub that only prints an error counts as missing.
    env: {CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0"}
    caveat: Its start includes describing the workspace's crates.
    server:
      speaks: lsp
      # Without its dependencies, Cargo does not link a workspace's own crates either. This does, as for the key.
      run: ["{{ python }}", "{{ here }}/adapters/rust_key.py", "{{ programs['rust-analyzer'] }}"]
      initialize:
        capabilities: {experimental: {serverStatusNotification: true}}
        initializationOptions: &settings
          checkOnSave: false
          cargo: {buildScripts: {enable: false}} # They need the crates, and run the repo's code.
          procMacro: {enable: false}
          workspace: {symbol: {search: {kind: all_symbols}}} # By default, only types.
      settings: {rust-analyzer: *settings}
      ready: {notification: experimental/serverStatus, match: '"quiescent": true'}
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
