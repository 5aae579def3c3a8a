# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  ripgrep:
    about: The baseline with no index. It reads the repo anew for every question.
    baseline: true
    install: {conda: [ripgrep=15.2.0]}
    version: {run: [rg, --version], match: 'ripgrep ([\d.]+)'}
    each_task: {ok_exit: [0, 1]}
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
          # code-index-mcp has the same pattern. With \b in place of (^|.*\W), it takes about half as long again.
          - |-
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
          - .
        languages: [python, go, rust, typescript, javascript, java, csharp, c, cpp, ruby]
        caveat: A pattern for how the repo's language declares a name. It parses nothing.
      references:
        run: [rg, --no-config, --no-ignore, --files-with-matches, --fixed-strings, --word-regexp, --, "{{ case.symbol }}", .]
        caveat: Lists the files that hold the word, in comments and documents too, and gives no lines.
      go-to-definition:
        # It looks in the file of the use or, for Type.name, in the files that declare Type; failing that, everywhere.
        first:
          - run:
              - rg
              - --no-config
              - --no-ignore
              - &sources '--type={{ "js" if repo.language == "javascript" else repo.language }}'
              - --files-with-matches
              - --pcre2
              - --multiline
              - --regexp
              - |-
                {% if case.qualified != case.symbol and case.qualified[:2].istitle() and case.qualified[:4] != "Self" -%}
                  \A(?![\s\S]*\b(class|interface|enum|trait|impl(<.*>)?|for) {{ case.qualified.replace("::", ".").split(".")[-2:][0] | regex_escape }}\b)(*COMMIT)
                {%- endif %}(*FAIL)
              - --regexp
              - &declaration |-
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
              - --
              - '{{ "." if case.qualified != case.symbol and case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.file }}'
            ok_exit: [0, 1]
            pick: {pattern: '^(?P<file>.+)|\A\Z', limit: 20}
        run: [rg, --no-config, --no-ignore, *sources, --with-filename, --line-number, --only-matching, --replace=,
              --regexp, *declaration, --, "{{ picked.file or '.' }}"]
        languages: &compiled [python, go, rust, typescript, javascript, java]
        caveat: Patterns for the declarations of functions, methods, types and constants. It knows no variable's type.
      find-uses:
        run:
          - rg
          - --no-config
          - --no-ignore
          - *sources
          - --line-number
          - --only-matching
          - --pcre2
          - --multiline
          - --regexp
          # Comments, strings, imports and declarations are passed over.
          - &no-uses |-
            {% set name = case.symbol | regex_escape -%}
            ({% if repo.language == "python" -%}
              (?s:""".*?"""|'''.*?''')|#.*|\bf"[^"\n{]*"|(?<![\w}])"(\\.|[^"\\\n{])*"|^ *(from|import) .*|\b(def|class) {{ name }}\b
            {%- else -%}
              //.*|(?s:/\*.*?\*/)|'\\?"'|"(\\.|[^"\\\n])*"|^ *(pub )?(import|use) [^;(]*?(;|["')]$)|\b(fn|func|function|class|struct|enum|trait|interface|type) {{ name }}\b
              {%- if repo.language == "go" %}|^func \([^)]*\) {{ name }}\(
              {%- elif repo.language == "java" %}|(\b(void|boolean|byte|char|short|int|long|float|double|[A-Z]\w*)|[\w?]>+|\]) {{ name }}\({% endif %}
            {%- endif %})(*SKIP)(*FAIL)
          - --regexp
          # A member is used after a dot, and other names mostly are not.
          - &use |-
            {% if repo.language == "java" -%}
            {% elif case.qualified != case.symbol %}(?<=\.|::)
            {%- elif repo.language == "rust" %}(?<![^.]\.)
            {%- else %}(?<!self\.|this\.|\)\.){% endif %}\b{{ case.symbol | regex_escape }}\b
          # Go's unexported names stay in their folder.
          - &reach '{{ "./" ~ case.file.rpartition("/")[0] if repo.language == "go" and case.symbol[0].islower() else "." }}'
        languages: *compiled
        caveat: &by-name Matches by name, outside comments and strings. It cannot tell whose a shared name is.
      find-callers:
        run: [rg, --no-config, --no-ignore, *sources, --line-number, --only-matching, --pcre2, --multiline,
              --regexp, *no-uses,
              --regexp, '(?<!<)\b{{ case.symbol | regex_escape }}\b(?!\s*[(<]|::<)(*SKIP)(*FAIL)',
              --regexp, *use, *reach]
        languages: *compiled
        caveat: *by-name
      file-overview:
        na: It parses nothing, so it has no outline.
      search-text:
        run: [rg, --no-config, --no-ignore, --files-with-matches, --fixed-strings, --hidden, --, "{{ case.query }}", .]
        traits: {case: sensitive, match: substring, cap: none, skips: binary files}

  ripgrep-word:
    extends: ripgrep
    about: ripgrep as it is mostly typed, with a plain search for the word, in place of patterns for each language.
    tasks:
      go-to-definition: &word
        first: null
        run: [rg, --no-config, --no-ignore, --line-number, --fixed-strings, --word-regexp, --, "{{ case.symbol }}", .]
        ok_exit: [0, 1]
        caveat: Lists every line that holds the word.
      find-uses: *word
      find-callers: *word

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
