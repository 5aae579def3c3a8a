# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  probe:
    about: probe keeps no index. It scans the repo, cuts out whole blocks with tree-sitter, and ranks them by BM25.
    caveat: It picks its results by rank, but prints them in the order of their paths, and is graded so. probe-json is graded by score.
    # Its npm package depends on a git repo, so bench-run takes `probe` from the PATH, or from --program.
    vars: {limit: 10}
    version: {run: [probe, --version], match: 'probe\S* (\S+)'}
    tasks:
      find-by-description:
        run:
          - probe
          - search
          - --format=plain # Its default format gives no ranges, and its JSON takes several times the tokens.
          - --max-results={{ vars.limit }}
          - --allow-tests
          # The task asks for code, and its rivals index nothing else.
          - --ignore=*.md
          - --ignore=*.rst
          - --ignore=*.html
          - --
          # Its query is an expression, in which "and" demands both words and "-" forbids one. So it gets bare words.
          - &words >-
            {% filter replace(" and ", " ") | replace(" AND ", " ") | replace(" or ", " ") | replace(" OR ", " ") -%}
            {% for letter in case.query %}{{ " " if letter in '"():+-' else letter }}{% endfor %}
            {%- endfilter %}
          - .
        reply: {locations: {pattern: '^File: (?P<path>.+)\nLines: (?P<line>\d+)-(?P<end>\d+)$'}}
        traits: {match: BM25 over blocks}

  probe-json:
    extends: probe
    about: probe, asked for JSON, which gives each result's score. The results are graded in the order of their scores.
    caveat: Its JSON takes several times the tokens of its plain text.
    tasks:
      find-by-description:
        run: [probe, search, --format=json, "--max-results={{ vars.limit }}", --allow-tests,
              --ignore=*.md, --ignore=*.rst, --ignore=*.html, --, *words, .]
        reply:
          locations:
            pattern: null
            select: "reverse(sort_by(results, &score))[].{path: file, line: lines[0], end: lines[1]}"
