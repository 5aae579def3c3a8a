# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: quick
title: Four code-search tools on Flask
about: >
  A first look that takes a couple of minutes: one small repo, two kinds of question, and few runs.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../tasks.yaml]

scenarios:
  quick-index:
    about: >
      A full build in a fresh copy of the repo, with a fresh home folder. It counts only if the tool then
      finds a declaration that was added to the repo beforehand.
    setup: [touch]
    before_each: [reset]
    measure: [index]
    verify:
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: search-text, with: {query: "{{ touch.symbol }}"}}
    runs: 3
  quick-symbols:
    about: Symbols that one file declares, sampled across the repo, asked on a built index.
    setup: [index, start]
    measure: [find-symbol]
    cases: {generate: symbols, count: 12}
    runs: 10
    sessions: 3
  quick-search:
    about: One string of each kind, from a language keyword to one that is nowhere, asked on a built index.
    setup: [index, start]
    measure: [search-text]
    cases: {generate: queries, count: 1}
    runs: 10
    sessions: 3

matrix:
  - scenarios: [quick-index, quick-symbols, quick-search]
    repos: [flask-release]
    backends: [ctags, ripgrep, fts5-trigram, graphify]
