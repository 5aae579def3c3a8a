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
      references:
        na: It indexes declarations only.
      file-overview:
        run: [readtags, -t, "{{ home }}/tags", -Q, "(eq? $input {{ case.file | tojson }})", -l]
      search-text:
        na: It indexes declarations only.
