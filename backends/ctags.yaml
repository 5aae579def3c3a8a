# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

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
      references: &declarations-only
        na: It indexes declarations only.
      go-to-definition:
        # As in Vim, a tag in the file of the use comes first. For Type.name, a tag in that type does.
        first:
          - run:
              - readtags
              - -t
              - "{{ home }}/tags"
              - -Q
              - |-
                {% if case.qualified != case.symbol and case.qualified[:2].istitle() and case.qualified[:4] != "Self" -%}
                  (suffix? (or $scope-name "") {{ case.qualified.replace("::", ".").split(".")[-2:][0] | tojson }})
                {%- else -%}
                  (and (eq? $input {{ case.file | tojson }}) (not ($ "nameref")))
                {%- endif %}
              - -F
              - '(list $input ":" $line #t)'
              - "-"
              - "{{ case.symbol }}"
            pick: {pattern: '^(?P<file>.+):(?P<line>\d+)$|\A\Z', limit: 20}
        run:
          - readtags
          - -t
          - "{{ home }}/tags"
          - -Q
          - |-
            {% if picked.file -%}
              (and (eq? $input {{ picked.file | tojson }}) (eq? $line {{ picked.line }}))
            {%- else -%}
              (and (not ($ "nameref")) (substr? $input {{ ("." ~ case.file.rpartition(".")[2].rstrip("x")) | tojson }}))
            {%- endif %}
          - -F
          - '(list $input ":" $line #t)'
          - "-"
          - "{{ case.symbol }}"
        caveat: Lists the tags of that name in the same language, without import aliases. It knows no variable's type.
      find-uses: *declarations-only
      find-callers: *declarations-only
      file-overview:
        run: [readtags, -t, "{{ home }}/tags", -Q, "(eq? $input {{ case.file | tojson }})", -l]
      search-text: *declarations-only
