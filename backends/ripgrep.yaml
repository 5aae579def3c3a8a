# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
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
