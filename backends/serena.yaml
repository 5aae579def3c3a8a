# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  serena:
    about: Serena answers over MCP from a live language server, and keeps each file's symbols in a cache.
    install: {pypi: [serena-agent==2.1.0]}
    version: {run: [serena, --version], match: 'Serena ([\d.]+)'}
    # The npm packages are at the versions that Serena would fetch by itself.
    parts:
      pyright:
        engine: pyright
        when: repo.language == "python"
        install: {npm: [pyright@1.1.403]}
        version: {run: [pyright, --version], match: 'pyright ([\d.]+)'}
      typescript-language-server:
        engine: typescript
        when: repo.language in ["typescript", "javascript"]
        install: {npm: [typescript@5.9.3, typescript-language-server@5.1.3]}
        version: {run: [typescript-language-server, --version]}
      gopls:
        engine: go/types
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
        engine: rust-analyzer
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

not_applicable:
  - when: backend.family == "serena" and repo.language not in ["python", "typescript", "javascript", "go", "rust"]
    reason: No language server for this repo's language is declared; add one under the parts of serena.
