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
    install: {pypi: ["graphifyy[mcp]==0.9.26", "mcp==1.30.0"]}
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
          # With \b in place of the first group, it takes about half as long again.
          - '(^|.*\W)(def|class|fn|func|function|struct|enum|trait|type|interface|const|static|let|var)[ \t]+(\([^)]*\)[ \t]*)?{{ case.symbol | regex_escape }}\b'
          - --regexp
          - '^{{ case.symbol | regex_escape }}[ \t]*(:.*)?=[^=]'
          - .
        ok_exit: [0, 1]
        caveat: A pattern for the name after a declaring keyword, or before "=" at the start of a line. It parses nothing.
      references:
        run: [rg, --no-config, --no-ignore, --files-with-matches, --fixed-strings, --word-regexp, --, "{{ case.symbol }}", .]
        ok_exit: [0, 1]
        caveat: Lists the files that hold the word, in comments and documents too, and gives no lines.
      file-overview:
        na: It parses nothing, so it has no outline.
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

  git-grep:
    about: The baseline that every checkout has. It reads the repo anew for every question.
    version: {run: [git, --version], match: 'git version ([\d.]+)'}
    env: {GIT_CONFIG_NOSYSTEM: "1"}
    tasks:
      index:
        na: It keeps no index.
      search-text:
        run: [git, grep, --no-index, -I, --files-with-matches, --fixed-strings, -e, "{{ case.query }}"]
        ok_exit: [0, 1]
        traits: {case: sensitive, match: substring, cap: none, skips: binary files}
        caveat: It walks the folder (--no-index), since the repo copy has no .git that lists the files.

  fts5-unicode61:
    extends: fts5-trigram
    about: SQLite FTS5 with its default tokenizer, which indexes words, through the adapter in adapters/fts5.py.
    vars: {tokenizer: unicode61}
    tasks:
      search-text:
        traits: {match: word}
        caveat: >
          Splits words at "_" and punctuation, and finds no part of a word. Its round trip includes the adapter's
          Python MCP server; the engine time is SQLite's own.
      search-ranked:
        call: search
        args: {query: "{{ case.symbol }}", best: 10}
        metrics: {engine_ms: '^engine_ms: ([\d.]+)$'}
        reply: {drop: ['^engine_ms: [\d.]+\n']}
        traits: {case: insensitive, match: BM25 over files, cap: 10 files}

  fts5-trigram-cli:
    extends: fts5-trigram
    about: The index of fts5-trigram, asked by a new process for every question.
    server: null
    tasks:
      search-text: &fts5-command
        run: ["{{ python }}", -I, -S, "{{ here }}/adapters/fts5.py", "{{ home }}/index.db", search, --, "{{ case.query }}"]
        caveat: Most of its time is the start of Python; the engine time is SQLite's own, on a new connection.

  fts5-unicode61-cli:
    extends: fts5-unicode61
    about: The index of fts5-unicode61, asked by a new process for every question.
    server: null
    tasks:
      search-text: *fts5-command
      search-ranked: null

  lean-ctx:
    about: lean-ctx serves regex search, a symbol graph and BM25 over MCP, in replies that are shaped for a model.
    install: {pypi: [thinkery-leanctx-engine==3.11.4]}
    # The package's own command is a Python script that hashes this binary at every start.
    programs: {lean-ctx: "{{ install.site_packages }}/thinkery_leanctx_engine/bin/lean-ctx"}
    version: {run: [lean-ctx, --version], match: 'lean-ctx ([\d.]+)'}
    vars: {cap: 500} # The most that it allows. Its default is 20.
    env:
      DO_NOT_TRACK: "1"
      LEAN_CTX_TELEMETRY: "off"
      LEAN_CTX_NO_UPDATE_CHECK: "1"
      LEAN_CTX_EMBEDDINGS_AUTO_DOWNLOAD: "0"
      LEAN_CTX_LIVE_PRICING: "off"
      LEAN_CTX_TURN_FRESH_LIMIT: "0"
    files:
      .config/lean-ctx/config.toml: |
        # By default, ranked search leaves out all files past the first 5,000.
        bm25_max_files = 0
        # By default, a repeated question gets a stub that points to the earlier reply.
        [ocla.delivery]
        enabled = false
        # By default, a reply of over 2,000 tokens is replaced by a digest.
        [archive]
        ephemeral = false
    artifacts: ["{{ home }}/.local/share/lean-ctx/graphs", "{{ home }}/.local/share/lean-ctx/vectors"]
    server:
      run: [lean-ctx]
      # The first search builds a trigram index in memory, and its reply opens with an overview of the repo.
      ready: {call: ctx_search, args: {pattern: "{{ nonce }}"}, match: '\A0 matches for'}
    tasks:
      index:
        run: [lean-ctx, index, build]
      # It replays its last reply to the same arguments, so every call has an unused one that is new.
      search-text:
        call: ctx_search
        args: {pattern: "{{ case.query | regex_escape }}", max_results: "{{ vars.cap | int }}", _nonce: "{{ nonce }}"}
        error_if: '^\[Firewalled|\A(?![\s\S]*^\d+ matches )' # A digest, or a stub with no count.
        empty_if: '^0 matches for '
        capped_if: '^\(stopped at the max_results'
        reply: {ignore: ['^(?!.+?:\d+ ).+', ':\d+ .*']} # All but the path that opens a matching line.
        traits: {case: sensitive, match: substring, cap: 500 lines, skips: "files over 512 KB, and those that it takes for secrets"}
      search-ranked:
        call: ctx_search
        args: {action: semantic, mode: bm25, query: "{{ case.symbol }}", top_k: 10, _nonce: "{{ nonce }}"}
        error_if: &lean-ctx-stub '\AERROR|^\[(Firewalled|cross-agent cache)'
        reply: {ignore: ['^(?!.+ :: ).+', ' :: .*']}
        traits: {case: insensitive, match: BM25 over chunks, cap: 10 chunks}
        caveat: Without its embedding model, which is a separate download.
      find-symbol:
        call: ctx_search
        args: {action: symbol, name: "{{ case.symbol }}", _nonce: "{{ nonce }}"}
        error_if: *lean-ctx-stub
        empty_if: '^No matching symbol'
        capped_if: '(^  .+::.+\n){20}' # It cuts the list off in silence.
        reply: {ignore: ['^ *\d+\|.*']} # Source lines.
        traits: {case: insensitive, cap: 20 symbols}
        caveat: Matches any part of a name, and adds the source of each match when there are few.
      references:
        call: ctx_callgraph
        args: {action: callers, symbol: "{{ case.symbol }}", _nonce: "{{ nonce }}"}
        error_if: *lean-ctx-stub
        empty_if: '^No callers found'
        reply: {ignore: ['⇒ .*']} # The file of the callee.
        caveat: Lists calls only, not imports or uses as a type or value.
      file-overview:
        call: ctx_read
        args: {path: "{{ case.file }}", mode: signatures, fresh: true, _nonce: "{{ nonce }}"}
        error_if: *lean-ctx-stub
        caveat: Returns a short file whole.

  lean-ctx-cli:
    extends: lean-ctx
    about: "`lean-ctx grep`, a new process for every question."
    env: {__LEAN_CTX_NO_DAEMON: "1"}
    server: null
    artifacts: null
    tasks:
      index:
        na: Its grep command reads no stored index.
      search-text:
        run: [lean-ctx, grep, "{{ case.query | regex_escape }}"]
        ok_exit: [0, 1, 2] # A miss exits with 1, or with 2 if it skipped a file. error_if tells a failure.
        traits: {cap: 20 lines}
        caveat: >
          Its daemon is turned off, by an undocumented variable, because it replays answers and the command has
          no way round that. Each call then reads the repo anew. lean-ctx-cli-cached is the command with its daemon.
      search-ranked: null
      find-symbol: null
      references: null
      file-overview: null

  lean-ctx-cached:
    extends: lean-ctx
    about: lean-ctx over MCP with its answer cache left to work.
    caveat: Every call but the first of a question is a replay of a stored reply, not a search.
    tasks:
      search-text: {args: {_nonce: null}}

  lean-ctx-cli-cached:
    extends: lean-ctx-cli
    about: "`lean-ctx grep` as it comes: it hands each question to a daemon, which has an answer cache."
    caveat: Every call but the first of a question is a replay of a stored reply, not a search.
    env: {__LEAN_CTX_NO_DAEMON: null}
    tasks:
      # Without a build, its daemon makes one while it is timed. Without a socket, each call waits 3 s for the daemon.
      index:
        run:
          - sh
          - -c
          - |
            test "$(printf %s "$HOME" | wc -c)" -lt 70 && exec lean-ctx index build
            echo "the path is too long for its daemon's socket; set BENCH_RUN_CACHE to a shorter one" >&2
            exit 1
      search-text: {caveat: null}

  codedb:
    about: codedb keeps trigram, word and outline indexes, and serves them over MCP. No registry has it; supply the program.
    version: {run: [codedb, --version], match: 'codedb ([\d.]+)'}
    vars: {cap: 10000} # The most that it allows.
    env:
      CODEDB_NO_TELEMETRY: "1"
      CODEDB_NO_AUTO_UPDATE: "1"
      CODEDB_NO_SEARCH_CACHE: "1"
      CODEDB_NO_CLI_DAEMON: "1"
      CODEDB_ALLOW_TEMP: "1"
      CODEDB_TOOLS_PROFILE: full
      GIT_CONFIG_NOSYSTEM: "1"
    # The snapshot in the repo is a second copy of the one here.
    artifacts:
      - "{{ home }}/.codedb/projects/*/codedb.snapshot"
      - "{{ home }}/.codedb/projects/*/trigram.*"
      - "{{ home }}/.codedb/projects/*/word.index"
    server:
      run: [codedb, "{{ repo.dir }}", mcp]
      # It answers from a part of the repo while it scans. Versions with no "scan" line map the index when done.
      ready: {call: codedb_status, match: 'scan: ready|trigram_index: mmap(?![\s\S]*scan: )'}
    tasks:
      # It ties its stored index to a commit. With none, version 0.2.571 misses most matches of some strings.
      make-git-repo:
        run: [sh, -c, "git init -q && git -c user.name=bench-run -c user.email=bench-run commit -q --allow-empty -m copy"]
      index:
        run: [codedb, "{{ repo.dir }}", snapshot]
      search-text:
        # Its plain search ignores case, and leaves files out whatever the cap.
        call: codedb_search
        args: {query: "{{ case.query | regex_escape }}", regex: true, max_results: "{{ vars.cap | int }}"}
        empty_if: '^0 results for '
        capped_if: '^10000 results for '
        reply:
          drop: &codedb-dress ['\x1b\[[\d;]*m', '\A✓ .*\n', '^→ next: .*'] # A summary with a timing, and a hint.
          ignore: ['^\d+ results for .*', ':\d+: .*']
        traits: {case: sensitive, match: substring, cap: "10,000 lines", skips: "vendor and build folders, files over 512 KB, and secrets"}
      find-symbol:
        call: codedb_symbol
        args: {name: "{{ case.symbol }}"}
        empty_if: '^no results for'
        reply: {drop: *codedb-dress, ignore: ['  // .*']}
      references:
        call: codedb_word
        args: {word: "{{ case.symbol }}"}
        reply: {drop: *codedb-dress}
        caveat: Lists every line that holds the word, in comments and documents too.
      file-overview:
        call: codedb_outline
        args: {path: "{{ case.file }}"}
        reply: {drop: *codedb-dress}

  codedb-cli:
    extends: codedb
    about: codedb's command line, a new process for every question.
    vars: {cap: 200} # The most that the command allows.
    server: null
    tasks:
      search-text:
        run: [codedb, "{{ repo.dir }}", search, --regex, "{{ case.query | regex_escape }}", --max-results, "{{ vars.cap }}"]
        empty_if: '^✗ no results for '
        capped_if: '^✓ (50|200) results for ' # Older versions ignore --max-results, and stop at 50.
        traits: {cap: "200 lines, or 50 in older versions"}
        reply: {drop: ['^✓ (loaded snapshot|indexed) .*\n', '  (⚡ )?[\d.]+(ns|µs|ms|s)$'], ignore: ['^✓ .*', ':\d+  .*']}
      find-symbol: null
      references: null
      file-overview: null

  codedb-paths:
    extends: codedb-cli
    about: codedb's command line with --paths-only, which leaves out each line's text. Needs a version that has the flag.
    tasks:
      search-text:
        run: [codedb, "{{ repo.dir }}", search, --regex, --paths-only, "{{ case.query | regex_escape }}", --max-results, "{{ vars.cap }}"]
        error_if: 'results for "--paths-only"' # An older version takes the flag for the query.

  codedb-engine:
    extends: codedb-cli
    about: codedb's own timing of its search engine, with no transport. Needs a version that has bench-engine.
    tasks:
      search-text: null
      search-engine:
        run: [codedb, "{{ repo.dir }}", bench-engine, search-paths, "{{ case.query }}", "500"]
        error_if: '\A(?![\s\S]*"p50_ns":)'
        metrics: {engine_p50_ns: '"p50_ns":(\d+)', engine_p99_ns: '"p99_ns":(\d+)', hits: '"hits":(\d+)'}
        traits: {case: insensitive, match: substring, cap: 50 lines}
        caveat: It prints no paths, so its answers cannot be checked.

  codegraph-colby:
    about: "@colbymchenry/codegraph parses the repo into a SQLite graph, and serves it over MCP."
    install: {npm: ["@colbymchenry/codegraph@1.6.1"], conda: [nodejs=22.22.3]}
    version: {run: [codegraph, --version]}
    env:
      DO_NOT_TRACK: "1"
      CODEGRAPH_TELEMETRY: "0"
      CODEGRAPH_NO_UPDATE_CHECK: "1"
      CODEGRAPH_NO_DOWNLOAD: "1"
      CODEGRAPH_NO_DAEMON: "1"
      CODEGRAPH_MCP_TOOLS: explore,search,callers,node # By default it lists only the first.
    artifacts: [.codegraph/codegraph.db, {path: .codegraph/codegraph.db-wal, compare: false}]
    server:
      run: [codegraph, serve, --mcp]
    tasks:
      index:
        # It has one command for the first build and another for later ones; neither does the other's job.
        run: [sh, -c, "if [ -d .codegraph ]; then exec codegraph sync .; else exec codegraph init --yes .; fi"]
      find-symbol:
        call: codegraph_search
        args: {query: "{{ case.symbol }}"}
        error_if: &colby-no-index 'No CodeGraph project is loaded'
        empty_if: '\ANo results found'
        reply: {ignore: ['^(`|\*\*).*']} # Names and signatures.
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names, which also lists imports and near matches.
      references:
        call: codegraph_callers
        args: {symbol: "{{ case.symbol }}", file: "{{ case.file }}", limit: 100}
        error_if: *colby-no-index
        empty_if: '\A(No callers found|Symbol ".*" not found)'
        capped_if: '\(100 found\)'
        traits: {cap: 100 callers}
      file-overview:
        call: codegraph_node
        args: {file: "{{ case.file }}", symbolsOnly: true}
        error_if: *colby-no-index
        empty_if: '\ANo indexed file matches'
      search-text:
        na: It has no text search.

  codegraph-optave:
    about: "@optave/codegraph parses the repo into a SQLite graph, and serves it over MCP. Installing it needs a C++ compiler."
    install: {npm: ["@optave/codegraph@3.11.2"], conda: [nodejs=22.22.3], scripts: true}
    version: {run: [codegraph, --version]}
    env: {NO_UPDATE_CHECK: "1"}
    artifacts: [.codegraph/graph.db]
    server:
      run: [codegraph, mcp]
    tasks:
      index:
        run: [codegraph, build, --engine, native, .]
      find-symbol:
        call: where
        args: {target: "{{ case.symbol }}"}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"uses": \[\n[\s\S]*?^ {6}\]']}
        traits: {case: insensitive, cap: 50 symbols}
        caveat: Matches any part of a name. The reply also lists each match's uses, which count as tokens but are not graded.
      references:
        call: query
        args: {name: "{{ case.symbol }}", file: "{{ case.file }}", depth: 1, limit: 100}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"callees": \[\n[\s\S]*?^ {6}\]', '^ {6}"file": .*']}
        caveat: Lists only the calls that it can resolve. The reply also lists what the symbol calls, which counts as tokens but is not graded.
      file-overview:
        call: brief
        args: {file: "{{ case.file }}"}
      search-text:
        na: It has no text search.

  ast-grep:
    about: ast-grep parses the repo anew for every question, and matches syntax. It keeps no index.
    install: {pypi: [ast-grep-cli==0.51.1]}
    version: {run: [ast-grep, --version], match: 'ast-grep ([\d.]+)'}
    vars:
      python: function_definition, class_definition, assignment
      go: function_declaration, method_declaration, method_elem, type_spec, type_alias, const_spec, var_spec
      rust: >-
        function_item, function_signature_item, struct_item, enum_item, union_item, trait_item, type_item,
        const_item, static_item, macro_definition
      javascript: function_declaration, generator_function_declaration, class_declaration, method_definition, variable_declarator
      typescript: >-
        function_declaration, generator_function_declaration, class_declaration, abstract_class_declaration,
        method_definition, method_signature, variable_declarator, interface_declaration, type_alias_declaration,
        enum_declaration
    tasks:
      index:
        na: It keeps no index.
      find-symbol:
        run:
          - ast-grep
          - scan
          - --files-with-matches
          - --inline-rules
          - |
            {% set name = ("^" ~ case.symbol | regex_escape ~ "$") | tojson %}
            {% for language, kinds in [("python", vars.python), ("go", vars.go), ("rust", vars.rust),
              ("javascript", vars.javascript), ("typescript", vars.typescript), ("tsx", vars.typescript)] %}
            ---
            id: {{ language }}
            language: {{ language }}
            rule:
              kind: {{ kinds }}
              any:
                - has: {field: name, regex: {{ name }} }
                {% if language == "python" %}- has: {field: left, regex: {{ name }} }{% endif %}
            {% endfor %}
        ok_exit: [0, 1]
        caveat: A rule for each of Python, Go, Rust, JavaScript and TypeScript, which lists the nodes that declare a name.
      file-overview:
        run: [ast-grep, outline, --, "{{ case.file }}"]
      references:
        run:
          - ast-grep
          - scan
          - --files-with-matches
          - --inline-rules
          - |
            {% set script = "identifier, property_identifier, shorthand_property_identifier" %}
            {% set compiled = "identifier, field_identifier, type_identifier" %}
            {% for language, kinds in [("python", "identifier"), ("go", compiled), ("rust", compiled), ("javascript", script),
              ("typescript", script ~ ", type_identifier"), ("tsx", script ~ ", type_identifier")] %}
            ---
            id: {{ language }}
            language: {{ language }}
            rule: {kind: "{{ kinds }}", regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }} }
            {% endfor %}
        ok_exit: [0, 1]
        caveat: Lists the files whose code holds an identifier of that name, and gives no lines.
      search-text:
        na: It matches whole syntax nodes, not text.

  code-context:
    about: code-context ranks chunks of code by BM25, and by embeddings if it has its model. Here it has none.
    install: {npm: ["@infino-ai/code-context@0.3.0"], conda: [nodejs=22.22.3], optional: true}
    # Its own --version says 0.1.4 in this release.
    version: {run: [node, -p, "require(process.argv[1]).version", "{{ install.npm }}/node_modules/@infino-ai/code-context/package.json"]}
    env: {CX_AUTO_INDEX: "0", CX_AUTO_SYNC: "0", CX_NO_EMBED: "1", CX_NO_RECEIPT: "1", CX_MAX_FILES: "1000000"}
    artifacts: [.infino]
    server:
      run: [cx, mcp]
    tasks:
      index:
        run: [cx, index, --no-embed]
      search-ranked: &code-context-search
        call: search
        args: {query: "{{ case.symbol }}", k: 10}
        metrics: {engine_ms: '^  "took_ms": ([\d.]+)'}
        reply: {drop: ['^  "took_ms": .*\n'], ignore: ['^ *"(query|content|symbol|note)": .*']}
        traits: {case: insensitive, match: BM25 over chunks, cap: 10 chunks, skips: files over 1 MB}
        caveat: It has no symbol lookup, so this is its ranked search for the name.
      find-symbol: *code-context-search
      references:
        na: It has no tool for references.
      file-overview:
        na: It has no tool that lists a file's declarations.
      search-text:
        na: It ranks chunks by their words, and has no literal search.

  code-review-graph:
    about: code-review-graph parses the files that git tracks into a SQLite graph, and serves it over MCP. It has no embeddings here.
    install: {pypi: [code-review-graph==2.3.9]}
    version: {run: [code-review-graph, --version], match: 'code-review-graph ([\d.]+)'}
    env: {FASTMCP_CHECK_FOR_UPDATES: "off", GIT_CONFIG_NOSYSTEM: "1"}
    artifacts: [.code-review-graph/graph.db]
    server:
      run: [code-review-graph, serve]
    tasks:
      # Its update asks git what changed.
      make-git-repo:
        run: [sh, -c, "git init -q && git add -Af && git -c user.name=bench-run -c user.email=bench-run commit -q --allow-empty -m copy"]
      index:
        run: [sh, -c, "if [ -d .code-review-graph ]; then exec code-review-graph update; else exec code-review-graph build; fi"]
      find-symbol:
        call: semantic_search_nodes_tool
        args: {query: "{{ case.symbol }}", limit: 10}
        error_if: &review-graph-error '\A\{"status":"error"'
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names and signatures, which also lists near matches.
      references:
        call: query_graph_tool
        args: {pattern: callers_of, target: "{{ case.file }}::{{ case.qualified }}", max_results: 1000}
        error_if: *review-graph-error
        empty_if: '\A\{"status":"(not_found|ambiguous)"'
        capped_if: '"results_omitted":[1-9]'
        traits: {cap: "1,000 calls"}
        caveat: Lists calls only; subclasses and other uses are separate queries. It finds a method only with its class, so it is told that too.
      file-overview:
        call: query_graph_tool
        args: {pattern: file_summary, target: "{{ case.file }}", max_results: 1000}
        error_if: *review-graph-error
        empty_if: '"result_count":0,'
      search-text:
        na: It has no text search.

  code-index-mcp:
    about: code-index-mcp keeps each file's symbols in SQLite, hands text search to ripgrep, and serves both over MCP.
    # It searches with the first of ugrep, ripgrep, ag and grep that is on the PATH.
    install: {pypi: [code-index-mcp==2.17.1], conda: [ripgrep=15.2.0]}
    version: {run: [python, -c, "import importlib.metadata as m; print(m.version('code-index-mcp'))"]}
    env: {FILE_WATCHER_ENABLED: "false"}
    artifacts: ["{{ home }}/.tmp/code_indexer/*/index.db", "{{ home }}/.tmp/code_indexer/*/index.shallow.json"]
    server:
      run: [code-index-mcp, --project-path, "{{ repo.dir }}"]
    tasks:
      index:
        call: build_deep_index
        args: {}
        caveat: Always a full build. It has no command for it, so a cold build includes the start of its server.
      find-symbol:
        na: Its symbol lookup must be told the declaring file.
      references:
        call: get_symbol_body
        args: {file_path: "{{ case.file }}", symbol_name: "{{ case.symbol }}"}
        empty_if: '^  "status": "error"'
        reply: {ignore: ['^  "(code|docstring)": .*']}
        caveat: Returns the symbol's source with its callers. Only the callers are graded; all counts as tokens.
      file-overview:
        call: get_file_summary
        args: {file_path: "{{ case.file }}"}
        error_if: '^  "status": "needs_deep_index"'
      search-text:
        call: search_code_advanced
        args: {pattern: "{{ case.query }}", regex: false, max_results: 1000000}
        error_if: '\A\{\n  "error"'
        capped_if: '^    "has_more": true'
        reply: {ignore: ['^      "text": .*']}
        traits: {case: sensitive, match: substring, cap: none, skips: "hidden and binary files, and build folders"}
        caveat: Runs ripgrep for every question, and returns each matching line.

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
