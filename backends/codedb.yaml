# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  codedb:
    about: codedb keeps trigram, word and outline indexes, and serves them over MCP.
    # This install is untried. Its script downloads the binary from the makers' releases.
    install: {npm: [codedeebee@0.2.5823], scripts: true, optional: true}
    # The package's own command starts Node.js first.
    programs: {codedb: "{{ install.npm }}/node_modules/codedeebee/vendor/codedb"}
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
      go-to-definition:
        call: codedb_symbol
        args: {name: "{{ case.symbol }}"}
        empty_if: '^no results for'
        reply: {drop: *codedb-dress, ignore: ['  // .*', '^.* \(import\).*']}
        caveat: Looks the name up, and cannot be told where it is used.
      # Its patterns know no \b, and no optional group. The start passes over lines that begin with #, * or /.
      find-uses:
        call: codedb_search
        args:
          query: '^\s*(|[^ {{ "\t" }}#*/].*){{ "[.:]" if case.qualified != case.symbol and repo.language != "java" else "[^A-Za-z0-9_]" }}{{ case.symbol | regex_escape }}([^A-Za-z0-9_]|$)'
          regex: true
          max_results: "{{ vars.cap | int }}"
        empty_if: '^0 results for '
        capped_if: &truncated '^10000 results for |\d+ truncated\)'
        reply: &matching-lines {drop: *codedb-dress, locations: {pattern: '^  (?P<path>.+?):(?P<line>\d+): '}}
        caveat: &by-name A search for the name, which cannot tell whose a shared name is.
      find-callers:
        call: codedb_search
        args:
          query: '^\s*(|[^ {{ "\t" }}#*/].*){{ "[.:]" if case.qualified != case.symbol and repo.language != "java" else "[^A-Za-z0-9_]" }}{{ case.symbol | regex_escape }}[(<]'
          regex: true
          max_results: "{{ vars.cap | int }}"
        empty_if: '^0 results for '
        capped_if: *truncated
        reply: *matching-lines
        caveat: *by-name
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
