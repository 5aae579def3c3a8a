# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: search
title: Text search, with checked answers
about: >
  The search shootout's questions, put to indexed search tools and to two that keep no index. A search's reply
  is checked against a plain scan of the repo, and its time counts only when it named every file that holds the
  string. A tool's own timing loop cannot be checked, and is not ranked.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../reports/search.yaml]

scenarios:
  search-build:
    about: >
      A full build in a fresh copy of the repo, with a fresh home folder. It counts only if the tool then
      finds a declaration that was added to the repo beforehand.
    setup: [touch]
    before_each: [reset, make-git-repo]
    measure: [index]
    verify:
      - {task: search-text, with: {query: "{{ touch.symbol }}"}}
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: search-text, with: {query: "{{ touch.absent }}"}}
      - {task: find-symbol, with: {symbol: "{{ touch.absent }}"}}
    warmup: 0
    runs: 3

  search-queries:
    title: for chosen strings
    about: Fifteen strings of nine kinds, from a language keyword to one that is nowhere, asked on a built index.
    setup: [make-git-repo, index, start]
    measure: [search-text]
    cases: &queries
      - {file: cases/react-queries.yaml, repo: react}
      - {file: cases/django-queries.yaml, repo: django}
    runs: 500
    sessions: 3
    slow: &fewer [{over: 0.01, runs: 20}, {over: 0.15, runs: 5}]

  search-generated:
    title: for strings drawn from the repo
    about: One string of each kind, drawn from the repo's own words, asked on a built index. It works on any repo.
    setup: [make-git-repo, index, start]
    measure: [search-text]
    cases: {generate: queries, count: 1}
    runs: 500
    sessions: 3
    slow: *fewer

  search-replays:
    title: with an answer cache on
    about: The same question again and again, to a tool whose answer cache is left on.
    setup: [index, start]
    measure: [search-text]
    cases: *queries
    runs: 5

  search-engines:
    about: A tool's own timing loop, for an engine that has one.
    setup: [make-git-repo, index]
    measure: [search-engine]
    cases: *queries
    warmup: 0
    runs: 3

  search-ranking:
    about: 20 symbols that one file declares, sampled across the repo, each typed into a ranked search.
    setup: [make-git-repo, index, start]
    measure: [search-ranked]
    cases: {generate: symbols, count: 20}
    warmup: 0
    runs: 1

not_applicable:
  - when: backend.family == "lean-ctx" and scenario == "search-ranking" and repo.files > 1000
    reason: "Its ranked search takes many seconds for each query on a repo of this size ({{ repo.files }} files)."

matrix:
  - scenarios: [search-build]
    repos: [react, django, flask-release]
    backends: [fts5-trigram, fts5-unicode61, lean-ctx, codedb, code-context, ripgrep, git-grep]
  - scenarios: [search-queries]
    repos: [react, django]
    backends: &searchers
      [fts5-trigram, fts5-unicode61, lean-ctx, codedb, fts5-trigram-cli, fts5-unicode61-cli, lean-ctx-cli,
       codedb-cli, codedb-paths, ripgrep, git-grep, code-index-mcp]
  - scenarios: [search-generated]
    repos: [flask-release]
    backends: *searchers
  - scenarios: [search-replays]
    repos: [react, django]
    backends: [lean-ctx-cached, lean-ctx-cli-cached]
  - scenarios: [search-engines]
    repos: [react, django]
    backends: [codedb-engine]
  - scenarios: [search-ranking]
    repos: [react, django, flask-release]
    backends: [fts5-unicode61, lean-ctx, code-context]
  - scenarios: [search-generated, search-ranking]
    repos: [flask-release]
    backends: [blind-nothing, blind-biggest-10, blind-every-file]
