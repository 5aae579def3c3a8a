# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: calibration
title: Does the referee find winners where there are none?
about: >
  Two tools race against copies of themselves, one as a command and one as a server, so no ratio should be a
  win or a loss. A third backend lists every file without reading any. It is fast, and it must not rank.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../backends.yaml, ../repos.yaml, ../reports/calibration.yaml]

backends:
  ripgrep-again: {extends: ripgrep}
  fts5-trigram-again: {extends: fts5-trigram}
  list-everything:
    extends: ripgrep
    about: Answers every question with the name of every file.
    tasks:
      search-text:
        run: [rg, --no-config, --no-ignore, --hidden, --files, .]

scenarios:
  calibration:
    about: Strings that few files hold, on a built index.
    setup: [index, start]
    measure: [search-text]
    cases:
      - {id: interface, query: SecureCookieSessionInterface}
      - {id: stream, query: stream_with_context}
      - {id: tagged, query: TaggedJSONSerializer}
      - {id: prefixed, query: from_prefixed_env}
      - {id: view, query: MethodView}
      - {id: absent, query: xyzzy_is_nowhere}
    runs: 20
    sessions: 6

matrix:
  - scenarios: [calibration]
    repos: [flask-release]
    backends: [ripgrep, ripgrep-again, list-everything, fts5-trigram, fts5-trigram-again]
