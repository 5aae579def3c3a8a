# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  code-index-mcp:
    about: code-index-mcp keeps each file's symbols in SQLite, hands text search to ripgrep, and serves both over MCP.
    # It searches with the first of ugrep, ripgrep, ag and grep that is on the PATH.
    install: {pypi: [code-index-mcp==2.17.1], conda: [ripgrep=15.2.0]}
    version: {run: [python, -c, "import importlib.metadata as m; print(m.version('code-index-mcp'))"]}
    env: {FILE_WATCHER_ENABLED: "false"}
    artifacts: ["{{ home }}/.tmp/code_indexer/*/index.db", "{{ home }}/.tmp/code_indexer/*/index.shallow.json"]
    server:
      run: [code-index-mcp, --project-path, "{{ repo.dir }}"]
    each_task:
      except: [index, file-overview]
      error_if: '\A\{\n  "error"'
      capped_if: '^    "has_more": true'
    tasks:
      index:
        call: build_deep_index
        args: {}
        caveat: Always a full build. It has no command for it, so a cold build includes the start of its server.
      find-symbol:
        call: search_code_advanced
        args:
          # Its symbol lookup must be told the declaring file, so this is ripgrep's pattern.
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
          regex: true
          max_results: 1000000
        reply: &files {ignore: ['^      "text": .*']}
        languages: [python, go, rust, typescript, javascript, java, csharp, c, cpp, ruby]
        caveat: A pattern for how the repo's language declares a name, which it hands to ripgrep.
      references:
        call: search_code_advanced
        args: {pattern: '\b{{ case.symbol | regex_escape }}\b', regex: true, max_results: 1000000}
        reply: *files
        caveat: Lists every line that holds the word, in comments and documents too. code-index-mcp-graph asks its call graph.
      go-to-definition:
        # It looks in the file of the use first, and then everywhere.
        first:
          - call: search_code_advanced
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
                {%- endif %}
              regex: true
              file_pattern: "{{ case.file }}"
              max_results: 1
            pick: {select: pagination}
        call: search_code_advanced
        args:
          pattern: *declaration
          regex: true
          file_pattern: '{% if picked.total_matches %}{{ case.file }}{% else %}*.{{ "{ts,tsx,js,jsx}" if "script" in repo.language else case.file.rpartition(".")[2] }}{% endif %}'
          max_results: 1000000
        reply: &lines {locations: {select: "results[].{path: file, line: line}"}}
        languages: [python, go, rust, typescript, javascript, java]
        caveat: ripgrep's patterns for declarations, which it hands to ripgrep.
      find-uses:
        call: search_code_advanced
        args:
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}\b'
          regex: true
          file_pattern: '*.{{ "{ts,tsx,js,jsx}" if "script" in repo.language else case.file.rpartition(".")[2] }}'
          max_results: 1000000
        reply: *lines
        caveat: &by-name A search for the name, which cannot tell whose a shared name is.
      find-callers:
        call: search_code_advanced
        args:
          pattern: '^\s*([^\s#/*].*)?{{ "(\\.|::)" if case.qualified != case.symbol and repo.language != "java" else "\\b" }}{{ case.symbol | regex_escape }}(::)?[(<]'
          regex: true
          file_pattern: '*.{{ "{ts,tsx,js,jsx}" if "script" in repo.language else case.file.rpartition(".")[2] }}'
          max_results: 1000000
        reply: *lines
        caveat: *by-name
      file-overview:
        call: get_file_summary
        args: {file_path: "{{ case.file }}"}
        error_if: '^  "status": "needs_deep_index"'
      search-text:
        call: search_code_advanced
        args: {pattern: "{{ case.query }}", regex: false, max_results: 1000000}
        reply: *files
        traits: {case: sensitive, match: substring, cap: none, skips: "hidden and binary files, and build folders"}
        caveat: Runs ripgrep for every question, and returns each matching line.

  code-index-mcp-graph:
    extends: code-index-mcp
    about: code-index-mcp, asked for the callers that its index keeps with each symbol.
    tasks:
      references:
        call: get_symbol_body
        args: {pattern: null, regex: null, max_results: null, file_path: "{{ case.file }}", symbol_name: "{{ case.symbol }}"}
        empty_if: '^  "status": "error"'
        reply: {ignore: ['^  "(code|docstring)": .*']}
        caveat: Returns the symbol's source with its callers. Only the callers are graded; all counts as tokens.
      find-callers:
        # It names a caller without its line, so each is looked up.
        first:
          - call: get_symbol_body
            args: {file_path: "{{ case.file }}", symbol_name: "{{ case.qualified }}"}
            pick: {pattern: '^    "(?P<file>[^"]+)::(?P<name>[^"]+)",?$', limit: 50}
        call: get_symbol_body
        args: {pattern: null, regex: null, file_pattern: null, max_results: null,
               file_path: "{{ picked.file }}", symbol_name: "{{ picked.name }}"}
        reply: {locations: {select: "line && {path: file_path, line: line}"}}
        caveat: Returns each caller's source, which counts as tokens.

  code-index-mcp-watch:
    extends: code-index-mcp
    about: code-index-mcp with its file watcher on.
    env: {FILE_WATCHER_ENABLED: "true"}
