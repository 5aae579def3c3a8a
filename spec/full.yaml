# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: full
title: Code-search and code-index tools compared
about: >
  Seven suites over the whole catalogue: symbol tools, text search, shared names, descriptions in plain words,
  freshness, several callers at once, and agents with and without an index.
  A wrong answer's time does not count, and a reply that no answer key covers is marked and not ranked.
  flask-release, django and home-assistant come from a package registry, so they give results where no git host can be reached.
  Agent lanes run only with --max-spend.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../reports/full.yaml, symbols.yaml, search.yaml, hard.yaml, retrieval.yaml, freshness.yaml, parallel.yaml,
          agent-issues.yaml, agent-questions.yaml, agent-explore.yaml]

scenarios:
  large-symbols:
    title: in a large repo
    about: >
      25 symbols that one file declares, each asked once. The key comes from the syntax, as a compiler's would take
      too long on a repo of this size.
    setup: [index, start]
    measure: [find-symbol]
    cases: {generate: symbols, count: 25}
    warmup: 0
    runs: 1

matrix:
  # Of 45,000 files, so only a few tools, whose builds take minutes at most.
  - {scenarios: [search-generated], repos: [home-assistant], backends: [ripgrep, git-grep, fts5-trigram]}
  - {scenarios: [large-symbols], repos: [home-assistant], backends: [ripgrep, ctags, global]}
  # The rest of the catalogue joins the symbol suite on the repo that needs no git host.
  - scenarios: [cold-index, warm-index, one-file-index, symbol-answers, symbol-calls]
    repos: [flask-release]
    backends: [lean-ctx, codedb, codegraph-colby, codegraph-optave, code-context, code-review-graph, code-index-mcp, global]
  - scenarios: [symbol-answers, symbol-calls]
    repos: [flask-release]
    backends: [ast-grep, ripgrep, graphify-contains, serena-1.6.1, graphify-0.9.26, lean-ctx-graph, code-index-mcp-graph]
