# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  lean-ctx:
    about: lean-ctx serves regex search, a symbol graph and BM25 over MCP, in replies that are shaped for a model.
    # Its Linux wheel needs glibc 2.35.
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
        error_if: &no-count '^\[Firewalled|\A(?![\s\S]*^\d+ matches )' # A digest, or a stub with no count.
        empty_if: '^0 matches for '
        capped_if: '^\(stopped at the max_results'
        reply: &matching-files {ignore: ['^(?!.+?:\d+ ).+', ':\d+ .*']} # All but the path that opens a matching line.
        traits: {case: sensitive, match: substring, cap: 500 lines, skips: "files over 512 KB, and those that it takes for secrets"}
      search-ranked:
        call: ctx_search
        args: {action: semantic, mode: bm25, query: "{{ case.symbol }}", top_k: 10, _nonce: "{{ nonce }}"}
        error_if: &lean-ctx-stub '\AERROR|^\[(Firewalled|cross-agent cache)'
        reply: {ignore: ['^(?!.+ :: ).+', ' :: .*']}
        traits: {case: insensitive, match: BM25 over chunks, cap: 10 chunks}
        caveat: Without its embedding model, which is a separate download.
      find-by-description:
        call: ctx_search
        args:
          action: semantic
          mode: bm25
          query: "{{ case.query }}"
          # The task asks for code, and its rivals index nothing else.
          languages: [python, go, rust, typescript, javascript, java, c, cpp, csharp, ruby]
          top_k: 10
          _nonce: "{{ nonce }}"
        error_if: *lean-ctx-stub
        reply: {locations: {pattern: '^--- Result \d+ .*\n(?P<path>.+?) :: .* \(L(?P<line>\d+)-(?P<end>\d+)\)$'}}
        traits: {match: BM25 over chunks, cap: 10 chunks}
        caveat: Without its embedding model, which is a separate download.
      find-symbol:
        call: ctx_search
        args:
          # ripgrep's pattern. The symbol search of lean-ctx-graph can lose a short name among longer ones.
          pattern: |-
            {% set name = case.symbol | regex_escape -%}
            {% if repo.language in ["java", "csharp"] -%}
              \b(class|interface|enum|record|struct) {{ name }}\b|^[\w \t.<>\[\]?,@&]*(\b(void|bool|boolean|byte|char|short|int|long|float|double|decimal|string|object|[A-Z]\w*)|[\w?]>+|\])\?? {{ name }}([(<;]| [({=]|\s*$)
            {%- elif repo.language in ["c", "cpp"] -%}
              \b(struct|class|union|enum|namespace) (\w+ )?{{ name }}\s*([{:]|final|$)|(^#\s*define|\busing|^\}|\btypedef\b.*)[ \t*]+{{ name }}\b|^(\w[\w:<>,*& \t]*[ \t*&:])?{{ name }} *[(=;\[]|^[\w \t:<>,*&]*(\b(void|bool|char|short|int|long|float|double|auto|\w+_t|[A-Z]\w*|\w+::\w+)|\w[>*&]+) [*&]?{{ name }} *\(
            {%- elif repo.language == "python" -%}
              ^[ \t]*(async )?(def|class|type) {{ name }}\b|^{{ name }}[ \t]*(:.*)?=[^=]
            {%- elif repo.language == "ruby" -%}
              ^\s*(\w+ )?(def (self\.)?|class |module )(\w+::)*{{ name }}(\W|$)|^\s*{{ name }} *=[^=~>]
            {%- else -%}
              (^|.*\W)(def|class|fn|func|function|struct|enum|trait|type|interface|const|static|let|var)[ \t]+(\([^)]*\)[ \t]*)?{{ name }}\b|^{{ name }}[ \t]*(:.*)?=[^=]
              {%- if "script" in repo.language %}|^\s+([a-z]+ )*{{ name }}(<.*>)?\(.*(\)(: .*)? \{|\): .*;)\s*$
              {%- elif repo.language == "go" %}|^\t{{ name }}( +[\w.]+)? +={% endif %}
            {%- endif %}
          max_results: "{{ vars.cap | int }}"
          _nonce: "{{ nonce }}"
        error_if: *no-count
        empty_if: '^0 matches for '
        capped_if: '^\(stopped at the max_results'
        reply: *matching-files
        languages: [python, go, rust, typescript, javascript, java, csharp, c, cpp, ruby]
        traits: {cap: 500 lines}
        caveat: A pattern for how the repo's language declares a name.
      references:
        call: ctx_search
        args: {pattern: '\b{{ case.symbol | regex_escape }}\b', max_results: "{{ vars.cap | int }}", _nonce: "{{ nonce }}"}
        error_if: *no-count
        empty_if: '^0 matches for '
        capped_if: '^\(stopped at the max_results'
        reply: *matching-files
        traits: {cap: 500 lines}
        caveat: Lists every line that holds the word, in comments and documents too. lean-ctx-graph asks its call graph.
      go-to-definition:
        # It looks in the file of the use first, and then everywhere. To a pattern that it has seen, it may answer
        # with the new matches alone, so each question's pattern ends in a word that is nowhere.
        first:
          - call: ctx_search
            args:
              pattern: &declaration |-
                {% set name, member = case.symbol | regex_escape, case.qualified != case.symbol -%}
                {% if repo.language == "python" -%}
                  ^{{ " *" if member else "" }}(async )?def {{ name }}\b|^ *class {{ name }}\b|^{{ name }}(:| =)
                {%- elif repo.language == "go" -%}
                  ^(func|type|var|const) {{ name }}\b|^\t{{ name }}(( +[\w.]+)? +=|$)
                  {%- if member %}|^func \(.*\) {{ name }}\(|^\t{{ name }}\(([\w ,.*\[\]]*\) [\w(\[*]|(\w+ [\w ,.*\[\]]+)?\)$){% endif %}
                {%- elif repo.language == "rust" -%}
                  ^ *([a-z()]+ )*(fn|struct|enum|union|trait|type|const|static|macro_rules!) {{ name }}\b
                {%- elif repo.language == "java" -%}
                  ^[\w @]*\b(class|interface|enum|record) {{ name }}\b|^[\w .<>\[\]?,@&]*(\b(void|boolean|byte|char|short|int|long|float|double|[A-Z]\w*)|[\w?]>+|\]) {{ name }}\(|\bstatic [^(=\n]* {{ name }}( =|;)
                {%- else -%}
                  ^[ \t]*([a-z]+ )*(function\*?|class|interface|enum) {{ name }}\b|^([a-z]+ )*(const|let|var|type) {{ name }}[ :<]
                  {%- if member %}|^[ \t]+([a-z]+ )*{{ name }}\??(<.*>)?\((.*(\)(: .*)? \{|\): .*;))?$
                  {%- endif %}
                {%- endif %}|{{ nonce }}
              include: "{{ case.file }}"
              max_results: "{{ vars.cap | int }}"
              _nonce: "{{ nonce }}"
            pick: {pattern: '^(?P<matches>\d+) matches '}
        call: ctx_search
        args:
          pattern: *declaration
          include: '{% if picked.matches != "0" %}{{ case.file }}{% else %}*.{{ "{ts,tsx,js,jsx}" if "script" in repo.language else case.file.rpartition(".")[2] }}{% endif %}'
          max_results: "{{ vars.cap | int }}"
          _nonce: "{{ nonce }}"
        error_if: *no-count
        reply: &matching-lines {locations: {pattern: '^(?P<path>.+?):(?P<line>\d+) '}}
        languages: [python, go, rust, typescript, javascript, java]
        caveat: ripgrep's patterns for declarations.
      find-uses:
        call: ctx_search
        args:
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}\b'
          include: &sources '*.{{ "{ts,tsx,js,jsx}" if "script" in repo.language else case.file.rpartition(".")[2] }}'
          max_results: "{{ vars.cap | int }}"
          _nonce: "{{ nonce }}"
        error_if: *no-count
        capped_if: '^\(stopped at the max_results'
        reply: *matching-lines
        traits: {cap: 500 lines}
        caveat: &by-name A search for the name, which cannot tell whose a shared name is.
      find-callers:
        call: ctx_search
        args:
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}(::)?[(<]'
          include: *sources
          max_results: "{{ vars.cap | int }}"
          _nonce: "{{ nonce }}"
        error_if: *no-count
        capped_if: '^\(stopped at the max_results'
        reply: *matching-lines
        traits: {cap: 500 lines}
        caveat: *by-name
      file-overview:
        call: ctx_read
        args: {path: "{{ case.file }}", mode: signatures, fresh: true, _nonce: "{{ nonce }}"}
        error_if: *lean-ctx-stub
        caveat: Returns a short file whole.

  lean-ctx-graph:
    extends: lean-ctx
    about: lean-ctx, asked through its symbol index and its call graph in place of its text search.
    each_task:
      except: [index, search-text, search-ranked, find-by-description, find-uses, file-overview]
      args: {pattern: null, include: null, max_results: null}
      error_if: *lean-ctx-stub
      capped_if: null
      traits: null
    tasks:
      find-symbol:
        call: ctx_search
        args: {action: symbol, name: "{{ case.symbol }}"}
        empty_if: '^No matching symbol'
        capped_if: '(^  .+::.+\n){20}' # It cuts the list off in silence.
        reply: {ignore: ['^ *\d+\|.*']} # Source lines.
        traits: {case: insensitive, cap: 20 symbols}
        caveat: Matches any part of a name, and adds the source of each match when there are few.
      references:
        call: ctx_callgraph
        args: &callers {action: callers, symbol: "{{ case.symbol }}"}
        empty_if: '^No callers found'
        reply: {ignore: ['⇒ .*']} # The file of the callee.
        caveat: Lists calls only, not imports or uses as a type or value.
      go-to-definition:
        # It looks in the file of the use first, and then everywhere.
        first:
          - call: ctx_search
            args: {action: symbol, name: "{{ case.symbol }}", file: "{{ case.file }}", _nonce: "{{ nonce }}"}
            pick: {pattern: '\A(?s:.*?(?P<here>(#|::){{ case.symbol | regex_escape }}(@L| \()))?'}
        call: ctx_search
        args: {action: symbol, name: "{{ case.symbol }}", file: "{{ case.file if picked.here else none }}"}
        capped_if: '(^  .+::.+\n){20}'
        reply:
          ignore: ['^(?!.*(#|::){{ case.symbol | regex_escape }}(@L| \()).+'] # Longer names that hold this one.
          locations: {pattern: ['^(?P<path>[^#\n]+)#.+@L(?P<line>\d+)  \(', '^  (?P<path>.+?)::.+:L(?P<line>\d+)-\d+\)$']}
        traits: {cap: 20 symbols}
        caveat: Matches any part of a name. Only whole matches are graded; all count as tokens.
      find-callers:
        call: ctx_callgraph
        args: *callers
        reply:
          ignore: ['^.*  ⇒ (?!{{ case.file | regex_escape }} ).*'] # Calls that it ties to another file's function.
          locations: {pattern: '^  (?P<path>.+) → .*  \(L(?P<line>\d+)\)'}
        caveat: Takes only a name. Calls that it ties to another file are not graded; all count as tokens.

  lean-ctx-graph-watch:
    extends: lean-ctx-graph
    about: lean-ctx's symbol index, with `lean-ctx index watch` beside its server, which looks every 0.7 s and then waits 0.9 s.
    server:
      run: [sh, -c, '"$0" index watch > "$HOME/watch.log" 2>&1 & exec "$0"', "{{ programs['lean-ctx'] }}"]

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

  lean-ctx-cached:
    extends: lean-ctx
    about: lean-ctx over MCP with its answer cache left to work.
    caveat: Every call but the first of a question is a replay of a stored reply, not a search.
    tasks:
      search-text: {args: {_nonce: null}}
      find-symbol: {args: {_nonce: null}}

  lean-ctx-cli-cached:
    extends: lean-ctx-cli
    about: "`lean-ctx grep` as it comes: it hands each question to a daemon, which has an answer cache."
    caveat: Every call but the first of a question is a replay of a stored reply, not a search.
    env: {__LEAN_CTX_NO_DAEMON: null}
    tasks:
      # Without a build, its daemon makes one while it is timed. Without a socket, each call waits 3 s for the daemon.
      # On macOS the socket lies under Library/Application Support, which leaves less room for the home.
      index:
        run:
          - sh
          - -c
          - |
            [ "$(uname)" = Darwin ] && most=54 || most=69
            test "$(printf %s "$HOME" | wc -c)" -le $most && exec lean-ctx index build
            echo "the path is too long for its daemon's socket; set BENCH_RUN_CACHE to a shorter one" >&2
            exit 1
      search-text: {caveat: null}
