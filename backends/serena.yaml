# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  serena:
    about: Serena answers over MCP from a live language server, and keeps each file's symbols in a cache.
    caveat: The repo's dependencies are not installed, so it finds no use across packages that an install would link.
    install: {pypi: [serena-agent==2.1.0]}
    version: {run: [serena, --version], match: 'Serena ([\d.]+)'}
    # The npm packages are at the versions that Serena would fetch by itself.
    parts:
      pyright:
        engine: pyright
        when: repo.language == "python"
        install: {npm: [pyright@1.1.403]}
        version: {run: [pyright, --version], match: 'pyright ([\d.]+)'}
        # Or it would resolve the repo's imports in Serena's own packages, which no rival has.
        files:
          pyrightconfig.json: '{"venvPath": {{ home | tojson }}, "venv": "no-packages"}'
          no-packages/lib/site-packages/empty: ""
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
      jdtls:
        about: Set up as the backend jdtls is. Serena requires Lombok, for which an agent that does nothing stands in.
        when: repo.language == "java"
        install: {conda: [jdtls=1.57.0, openjdk=25]}
        version: {run: [sh, -c, 'ls "$(dirname "$0")/../conda-meta"', "{{ programs.jdtls }}"], match: '^jdtls-([\d.]+)'}
        env:
          XDG_CACHE_HOME: "{{ home }}/.cache"
          # Serena cannot read this JDK's version, "25.0.2-internal". Java echoes its options, so the last one says it plainly.
          JDK_JAVA_OPTIONS: >-
            -Duser.home="{{ home }}" -Djdk.net.hosts.file="{{ home }}/hosts" -Dnote='version "25"'
        files:
          hosts: 127.0.0.1 localhost
          .cache/tooling/gradle/versions.json: "[]"
          agent/Agent.java: "public class Agent { public static void premain(String options) {} }"
          agent/manifest: "Premain-Class: Agent\n"
          prepare.sh: |
            sh "$1/java_project.sh" && cd "$HOME/agent" || exit
            [ -e agent.jar ] || { javac Agent.java && jar cfm agent.jar manifest Agent.class; }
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
        {%- elif repo.language == "java" %}
          java:
            jdtls_path: {{ (programs.jdtls.rpartition("/bin/")[0] ~ "/libexec/jdtls") | tojson }}
            lombok_path: {{ (home ~ "/agent/agent.jar") | tojson }}
            maven_import_enabled: false
            gradle_import_enabled: false
            autobuild_enabled: false
        {%- elif repo.language == "go" %}
          go: {}
        {%- else %}
          typescript: {ls_path: {{ programs["typescript-language-server"] | tojson }}}
        {%- endif %}
    artifacts: [.serena]
    server:
      # As for the backend pyright: a repo's own settings often leave its tests out, and no use is then found there.
      # As for the backend rust-analyzer: offline, Cargo links neither a workspace's crates nor the standard ones.
      run: [sh, -c, &in-prepared-copy
            '[ "$0" != java ] || sh "$HOME/prepare.sh" "${2%/*}" >&2 || exit; [ "$0" = rust ] || shift 2;
             [ "$0" != python ] || { rm -f pyrightconfig.json && cp "$HOME/pyrightconfig.json" .; } && exec "$@"',
            "{{ repo.language }}", "{{ python }}", "{{ here }}/adapters/rust_key.py",
            "{{ programs.serena }}", start-mcp-server, --project, "{{ repo.dir }}",
            --context, agent, --mode, no-onboarding, --mode, no-memories, --log-level, ERROR, --agent-interface, tools]
    each_task:
      except: [index]
      error_if: '\AError executing tool'
      capped_if: '\AThe answer is too long'
      # Those with a language server under "parts".
      languages: &served [python, go, rust, typescript, javascript, java]
    tasks:
      index:
        run: [sh, -c, '[ "$0" != java ] || sh "$HOME/prepare.sh" "$1" || exit; shift; exec "$@"',
              "{{ repo.language }}", "{{ here }}/adapters", "{{ programs.serena }}", project, index,
              "{{ repo.dir }}", --log-level, ERROR,
              --language, "{{ 'typescript' if repo.language == 'javascript' else repo.language }}"]
        error_if: '^Indexed files per language: *$'
        languages: *served
        caveat: Indexes only the files of the repo's main language.
      find-symbol:
        call: find_symbol
        args: {name_path_pattern: "{{ case.symbol }}"}
      references:
        call: find_referencing_symbols
        args: {name_path: "{{ case.symbol }}", relative_path: "{{ case.file }}"}
        caveat: Resolves references by type, and quotes the code around each.
      go-to-definition:
        call: find_declaration
        # It takes a pattern that matches once, so this one counts its way to the position.
        args:
          relative_path: "{{ case.file }}"
          regex: '\A(?:[^\n]*\n){{ "{%d}" % (case.line | int - 1) }}[^\n]{{ "{%d}" % (case.column | int - 1) }}(\w+)'
        # It raises an error when the language server knows no declaration.
        error_if: '\AError executing tool(?!.*No symbol declaration found)'
        empty_if: '\AError executing tool.*No symbol declaration found'
        reply: {locations: {select: "{path: relative_path, line: body_location.start_line}", first_line: 0}}
      find-uses: &referencing
        # How it spells a name's path depends on the language server, so it is asked for that first.
        first:
          - call: find_symbol
            args:
              name_path_pattern: "{{ case.symbol }}"
              relative_path: "{{ case.file }}"
              # A generic Java type is named with its parameters, as Box<T>.
              substring_matching: "{{ repo.language == 'java' and case.symbol[:1].isupper() }}"
            pick:
              select: "@"
              # A parameter may have its function's name.
              when: picked.body_location.start_line < case.line | int <= picked.body_location.end_line + 1
                    and picked.name_path.split("/")[-2:] != [case.symbol, case.symbol]
                    and (repo.language != "java" or picked.name_path.split("/")[-1].split("<")[0].split("[")[0] == case.symbol)
        call: find_referencing_symbols
        args: {name_path: "/{{ picked.name_path }}", relative_path: "{{ case.file }}"}
        reply:
          locations:
            pattern: ['(\A\{|\]\}, )"(?P<path>[^"]+)": \{', '("|\\n)  > *(?P<line>\d+):']
            first_line: 0
        caveat: Resolves references by type, calls or not, and quotes the code around each.
      find-callers: *referencing
      file-overview:
        call: get_symbols_overview
        args: {relative_path: "{{ case.file }}"}

  serena-body:
    extends: serena
    about: Serena, asked for each declaration's source as well.
    tasks:
      find-symbol:
        args: {include_body: true}

  serena-http:
    extends: serena
    about: Serena, reached over Streamable HTTP on loopback.
    server:
      run: [sh, -c, *in-prepared-copy, "{{ repo.language }}", "{{ python }}", "{{ here }}/adapters/rust_key.py",
            "{{ programs.serena }}", start-mcp-server, --project, "{{ repo.dir }}",
            --context, agent, --mode, no-onboarding, --mode, no-memories, --log-level, ERROR, --agent-interface, tools,
            --transport, streamable-http, --host, 127.0.0.1, --port, "{{ port }}"]
      url: "http://127.0.0.1:{{ port }}/mcp"

  serena-1.6.1:
    extends: serena
    about: The release of Serena in the published tables.
    install: {pypi: [serena-agent==1.6.1]}
    server:
      run: [serena, start-mcp-server, --project, "{{ repo.dir }}", --context, agent, --mode, no-onboarding,
            --mode, no-memories, --log-level, ERROR]
    each_task: {languages: &published [python, go, rust, typescript, javascript]}
    tasks:
      index: {languages: *published}
      go-to-definition: &not-asked
        na: This release is kept only to repeat the published tables.
      find-uses: *not-asked
      find-callers: *not-asked
