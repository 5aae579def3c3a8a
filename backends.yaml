# yaml-language-server: $schema=schemas/spec.schema.json
# How each tool is installed, started and asked. docs/backends.md gives the reasons.
include: [tasks.yaml]

backends:
  ctags:
    about: Universal Ctags writes one sorted file of declarations, and readtags looks a name up in it.
    install: {conda: [universal-ctags=6.2]}
    version: {run: [ctags, --version], match: 'Universal Ctags ([\d.]+)'}
    artifacts: ["{{ home }}/tags"]
    tasks:
      index:
        # Without the language map, ctags skips .tsx files in silence.
        run: [ctags, --options=NONE, "--langmap=TypeScript:+.tsx.mts.cts", --fields=+n, -R, -f, "{{ home }}/tags", .]
      find-symbol:
        run: [readtags, -t, "{{ home }}/tags", -e, -n, "-", "{{ case.symbol }}"]
        caveat: Also lists import aliases and Markdown headings.
      references:
        na: It indexes declarations only.
      file-overview:
        run: [readtags, -t, "{{ home }}/tags", -Q, "(eq? $input {{ case.file | tojson }})", -l]
      search-text:
        na: It indexes declarations only.

  graphify:
    about: Graphify parses the repo into a graph, and serves it over MCP.
    install: {pypi: ["graphifyy[mcp]==0.9.113"]}
    version: {run: [graphify, --version], match: 'graphify ([\d.]+)'}
    env: {GRAPHIFY_NO_AUTO_REFRESH: "1"}
    artifacts: [graphify-out/graph.json]
    server:
      run: [graphify-mcp, "{{ repo.dir }}/graphify-out/graph.json"]
    tasks:
      index:
        run: [graphify, update, "{{ repo.dir }}"]
      find-symbol:
        call: get_node
        args: {label: "{{ case.symbol }}"}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        # A community is named after a node, often a file, and is no part of the answer.
        reply: {ignore: ['^  Community: .*']}
        caveat: Matches labels loosely and ignores case.
      references:
        call: get_neighbors
        # The budget is Serena's default of 150,000 characters. Graphify's own, 2,000 tokens, would cost it recall.
        args: {label: "{{ case.file }}::{{ case.symbol }}", token_budget: 37500}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        capped_if: '^\[!\] TRUNCATED'
        # An outgoing edge says what the symbol uses, not what uses it.
        reply: {ignore: ['^ *--> .*']}
        caveat: Lists a node's edges in both directions. Only the incoming ones are graded; all count as tokens.
      file-overview:
        na: By design, it has no tool for a file's outline. The variant graphify-contains reads one from the graph.
      search-text:
        na: It has no text search.

  graphify-contains:
    extends: graphify
    about: Graphify, with the edges from a file to what it contains standing in for an outline.
    tasks:
      file-overview:
        call: get_neighbors
        args: {label: "{{ case.file }}", relation_filter: contains, token_budget: 37500}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        capped_if: '^\[!\] TRUNCATED'

  graphify-0.9.26:
    extends: graphify
    about: The release of Graphify in the published tables, asked as it was there.
    # Its server does not start with version 2 of the MCP SDK.
    install: {pypi: ["graphifyy[mcp]==0.9.26", "mcp<2"]}
    tasks:
      references:
        args: {label: "{{ case.symbol }}", token_budget: null}
      file-overview:
        na: Its file nodes are keyed by base name, so no file-level answer exists.

  serena:
    about: Serena answers over MCP from a live language server, and keeps each file's symbols in a cache.
    install: {pypi: [serena-agent==2.1.0]}
    version: {run: [serena, --version], match: 'Serena ([\d.]+)'}
    # The npm packages are at the versions that Serena would fetch by itself.
    parts:
      pyright:
        when: repo.language == "python"
        install: {npm: [pyright@1.1.403]}
        version: {run: [pyright, --version], match: 'pyright ([\d.]+)'}
      typescript-language-server:
        when: repo.language in ["typescript", "javascript"]
        install: {npm: [typescript@5.9.3, typescript-language-server@5.1.3]}
        version: {run: [typescript-language-server, --version]}
      gopls:
        when: repo.language == "go"
        install: {conda: [gopls=0.20.0, go-nocgo=1.26]}
        version: {run: [gopls, version], match: 'gopls (\S+)'}
        env: {GOPROXY: "off", GOTOOLCHAIN: local}
        files:
          .config/go/telemetry/mode: "off"
          Library/Application Support/go/telemetry/mode: "off"
      cargo:
        when: repo.language == "rust"
        install: {conda: [rust=1.96, rust-src=1.96]}
        version: {run: [cargo, --version], match: 'cargo ([\d.]+)'}
        env: {CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0"}
      rust-analyzer:
        about: Neither conda-forge, PyPI nor npm has its makers' build, so the user supplies it.
        when: repo.language == "rust"
        version: {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    env: {SERENA_USAGE_REPORTING: "false"}
    files:
      # Without an ls_path, Serena downloads a language server in the middle of a timed build.
      .serena/serena_config.yml: |
        web_dashboard: false
        web_dashboard_open_on_launch: false
        gui_log_window: false
        projects: []
        ls_specific_settings:
        {%- if repo.language == "python" %}
          python: {ls_path: {{ programs["pyright-langserver"] | tojson }}}
        {%- elif repo.language == "rust" %}
          rust: {ls_path: {{ programs["rust-analyzer"] | tojson }}}
        {%- elif repo.language == "go" %}
          go: {}
        {%- else %}
          typescript: {ls_path: {{ programs["typescript-language-server"] | tojson }}}
        {%- endif %}
    artifacts: [.serena]
    server:
      run: [serena, start-mcp-server, --project, "{{ repo.dir }}", --context, agent, --mode, no-onboarding,
            --mode, no-memories, --log-level, ERROR, --agent-interface, tools]
    tasks:
      index:
        run: [serena, project, index, "{{ repo.dir }}", --log-level, ERROR,
              --language, "{{ 'typescript' if repo.language == 'javascript' else repo.language }}"]
        error_if: '^Indexed files per language: *$'
        caveat: Indexes only the files of the repo's main language.
      find-symbol:
        call: find_symbol
        args: {name_path_pattern: "{{ case.symbol }}"}
        error_if: '\AError executing tool'
        capped_if: '\AThe answer is too long'
      references:
        call: find_referencing_symbols
        args: {name_path: "{{ case.symbol }}", relative_path: "{{ case.file }}"}
        error_if: '\AError executing tool'
        capped_if: '\AThe answer is too long'
        caveat: Resolves references by type, and quotes the code around each.
      file-overview:
        call: get_symbols_overview
        args: {relative_path: "{{ case.file }}"}
        error_if: '\AError executing tool'
        capped_if: '\AThe answer is too long'

  serena-body:
    extends: serena
    about: Serena, asked for each declaration's source as well.
    tasks:
      find-symbol:
        args: {include_body: true}

  serena-1.6.1:
    extends: serena
    about: The release of Serena in the published tables.
    install: {pypi: [serena-agent==1.6.1]}
    server:
      run: [serena, start-mcp-server, --project, "{{ repo.dir }}", --context, agent, --mode, no-onboarding,
            --mode, no-memories, --log-level, ERROR]

  codeindex:
    about: codeindex parses the repo with tree-sitter into a symbol table and a link graph, and serves them over MCP.
    install: {npm: ["@maxgfr/codeindex@2.15.0"], optional: true}
    # An unrelated program has the same name, and only the help text tells them apart.
    version: {run: [codeindex, --help], match: '^codeindex engine v([\d.]+)'}
    artifacts:
      - .codeindex/graph.json
      - .codeindex/symbols.json
      # It holds the source files' modification times.
      - {path: .codeindex/cache.json, compare: false}
    server:
      run: [codeindex, mcp]
    tasks:
      index:
        run: [codeindex, index, --repo, "{{ repo.dir }}", --out, "{{ repo.dir }}/.codeindex"]
      find-symbol:
        call: find_symbol
        args: {repo: "{{ repo.dir }}", namePath: "{{ case.symbol }}"}
      references:
        call: find_references
        args: {repo: "{{ repo.dir }}", name: "{{ case.symbol }}"}
        caveat: Matches by name, and also lists the documents that mention it.
      file-overview:
        call: symbols_overview
        args: {repo: "{{ repo.dir }}", file: "{{ case.file }}"}
      list-symbols:
        run: [codeindex, symbols, --repo, "{{ repo.dir }}"]

  codeindex-concise:
    extends: codeindex
    about: codeindex, asked for locations without signatures.
    caveat: Release 2.15.0 ignores the argument "concise"; pass a later one with --program.
    tasks:
      find-symbol:
        args: {concise: true}

  codeindex-body:
    extends: codeindex
    about: codeindex, asked for each declaration's source as well.
    tasks:
      find-symbol:
        args: {includeBody: true}

  codeindex-engine:
    extends: codeindex
    about: The library behind codeindex, called on a scan held in memory, through adapters/codeindex_engine.mjs.
    caveat: Its round trip includes the adapter; the engine time is that of the library call alone.
    artifacts: null
    server:
      run: [node, "{{ here }}/adapters/codeindex_engine.mjs", "{{ programs.codeindex }}", "{{ repo.dir }}"]
    tasks:
      index:
        na: The adapter scans the repo when it starts, and saves nothing.
      find-symbol:
        args: {repo: null, namePath: null, name: "{{ case.symbol }}"}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      references:
        args: {repo: null}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      caller-index:
        call: caller_index
        args: {}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {block: 1}
      file-overview: null
      list-symbols: null

  grep-lines:
    about: What an agent with no index reads. ripgrep prints every line that holds the name, as file:line:text.
    install: {conda: [ripgrep=15.2.0]}
    version: {run: [rg, --version], match: 'ripgrep ([\d.]+)'}
    tasks:
      grep-name:
        run: [rg, --no-config, --line-number, --fixed-strings, --hidden, --no-ignore, --stats, --, "{{ case.symbol }}", .]
        ok_exit: [0, 1]
        metrics: {lines: '^(\d+) matched lines$'}
        reply: {drop: ['^\./', '\n?^\d+ matches\n[\s\S]*\Z']}
        caveat: Matches inside longer words too, so for a short name its tokens are an upper bound.

  ripgrep:
    about: The baseline with no index. It reads the repo anew for every question.
    install: {conda: [ripgrep=15.2.0]}
    version: {run: [rg, --version], match: 'ripgrep ([\d.]+)'}
    tasks:
      index:
        na: It keeps no index.
      find-symbol:
        run:
          - rg
          - --no-config
          - --no-ignore
          - --line-number
          - --regexp
          - '\b(def|class|fn|func|function|struct|enum|trait|type|interface|const|static|let|var)\s+(\([^)]*\)\s*)?{{ case.symbol | regex_escape }}\b'
          - --regexp
          - '^{{ case.symbol | regex_escape }}\s*(:.*)?=[^=]'
          - .
        ok_exit: [0, 1]
        caveat: A pattern for the name after a declaring keyword, or before "=" at the start of a line. It parses nothing.
      search-text:
        run: [rg, --no-config, --no-ignore, --files-with-matches, --fixed-strings, --hidden, --, "{{ case.query }}", .]
        ok_exit: [0, 1]
        traits: {case: sensitive, match: substring, cap: none, skips: binary files}

  fts5-trigram:
    about: SQLite FTS5 over the contents of every text file, through the adapter in adapters/fts5.py.
    vars: {tokenizer: trigram}
    version: {run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", --version], match: 'SQLite ([\d.]+)'}
    artifacts: ["{{ home }}/index.db"]
    server:
      run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", serve]
    tasks:
      index:
        run: ["{{ python }}", -I, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", index, --tokenizer, "{{ vars.tokenizer }}"]
      find-symbol:
        na: It cannot tell a declaration from a mention.
      search-text:
        call: search
        args: {query: "{{ case.query }}"}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {drop: ['^engine_ms: [\d.]+\n']}
        traits: {case: insensitive, match: substring, cap: none, skips: binary files}
        caveat: >
          Finds nothing for a query under three characters. Its round trip includes the adapter's Python MCP
          server; the engine time is SQLite's own.

  # Indexers make answer keys, and are never measured.
  scip-typescript:
    about: The TypeScript compiler's view of the repo, as a SCIP index. The repo's dependencies are not installed.
    install: {npm: ["@sourcegraph/scip-typescript@0.4.0"]}
    version: {run: [scip-typescript, --version]}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [scip-typescript, index, --no-progress-bar, --infer-tsconfig, --output, "{{ home }}/index.scip"]

  scip-python:
    about: Pyright's view of the repo, as a SCIP index. The repo's dependencies are not installed.
    install: {npm: ["@sourcegraph/scip-python@0.6.6"]}
    version: {run: [scip-python, --version]}
    # An empty list of packages keeps the machine's own out of the key.
    files: {packages.json: "[]"}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [scip-python, index, --project-name, repo, --project-version, "0",
              --environment, "{{ home }}/packages.json", --output, "{{ home }}/index.scip"]

  scip-rust:
    about: rust-analyzer's view of the repo, as a SCIP index. The user supplies it; no crates are fetched.
    version: {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    parts:
      cargo:
        install: {conda: [rust=1.96, rust-src=1.96]}
        version: {run: [cargo, --version], match: 'cargo ([\d.]+)'}
      # As a part, a rustup stub that only prints an error counts as missing, not as a failure.
      rust-analyzer:
        version: {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    env: {CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0"}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [rust-analyzer, scip, ., --output, "{{ home }}/index.scip"]

not_applicable:
  - when: backend.family == "serena" and repo.language not in ["python", "typescript", "javascript", "go", "rust"]
    reason: No language server for this repo's language is declared; add one under the parts of serena.
  - when: backend.family == "scip-typescript" and repo.language not in ["typescript", "javascript"]
    reason: It indexes TypeScript and JavaScript only.
  - when: backend.family == "scip-python" and repo.language != "python"
    reason: It indexes Python only.
  - when: backend.family == "scip-rust" and repo.language != "rust"
    reason: It indexes Rust only.
