# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  global:
    about: GNU Global indexes where each name is declared and where else it stands. Other languages than C, C++ and Java go through its Pygments plug-in, with ctags for the declarations.
    install: {conda: [global=6.6.13, universal-ctags=6.2, pygments=2.19, python=3.12]}
    version: {run: [global, --version], match: '\(GNU Global\) ([\d.]+)'}
    files:
      # Its own sample configuration leaves out .tsx, .jsx and .pyi files. TypeScript is read as JavaScript, since
      # Pygments' own lexer for it takes the type in `x: Foo` for a keyword, and the plug-in keeps only names.
      .globalrc: |
        {%- set plugged = {"Python": ".py.pyi", "Go": ".go", "Rust": ".rs", "Ruby": ".rb", "C#": ".cs",
                           "JavaScript": ".js.jsx.mjs.cjs.ts.tsx.mts.cts"} -%}
        default:\
          :langmap=c\:.c.h,cpp\:.cc.cpp.cxx.hh.hpp.hxx,java\:.java:\
        {%- for language, suffixes in plugged.items() %}
          :langmap={{ language }}\:{{ suffixes }}:\
          :gtags_parser={{ language }}\:{{ install.conda }}/lib/gtags/pygments-parser.so:\
        {%- endfor %}
          :ctagscom={{ install.conda }}/bin/ctags:
      .ctags.d/suffixes.ctags: |
        --langmap=TypeScript:+.tsx.mts.cts
        --langmap=JavaScript:+.cjs
        --langmap=Python:+.pyi
    artifacts: [GTAGS, GRTAGS, GPATH]
    tasks:
      index:
        run: [gtags]
        run_again: [gtags, --incremental]
      find-symbol:
        run: [global, --result=grep, --literal, --definition, --, "{{ case.symbol }}"]
      go-to-definition:
        # A folder is the narrowest scope that it takes. With no declaration there, the whole repo is asked.
        first:
          - run: [global, --result=path, --literal, --definition, "--scope=./{{ case.file.rpartition('/')[0] }}", --, "{{ case.symbol }}"]
            pick: {pattern: '\A(?P<found>.?)'}
        run:
          - global
          - --result=grep
          - --literal
          - --definition
          - "--scope=./{{ case.file.rpartition('/')[0] if picked.found else '' }}"
          - --nearness={{ case.file }}
          - --
          - "{{ case.symbol }}"
        caveat: Matches by name, in the folder of the use first.
      references: &global-uses
        run: [global, --result=grep, --literal, --reference, --symbol, --, "{{ case.symbol }}"]
        caveat: Matches by name, outside comments and strings.
      find-uses: *global-uses
      find-callers:
        run: [global, --result=grep, --literal, --reference, --symbol, --, "{{ case.symbol }}"]
        caveat: It keeps no calls apart, so this is every use of the name.
      file-overview:
        run: [global, --file, --, "{{ case.file }}"]
      search-text:
        run: [global, --result=path, --literal, --grep, --other, --, "{{ case.query }}"]
        traits: {case: sensitive, match: substring, cap: none, skips: binary and hidden files}
        caveat: It reads the files anew, and takes only their list from the index.
