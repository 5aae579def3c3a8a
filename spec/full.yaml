# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: full
title: Code-search and code-index tools compared
about: >
  Seven suites over the whole catalogue: shared names, text search, symbol tools, descriptions in plain words,
  freshness, several callers at once, and agents with and without an index.
  A wrong answer's time does not count, and a reply that no answer key covers is marked and not ranked.
  flask-release, django and home-assistant come from a package registry, so they give results where no git host can be reached.
  Agent lanes run only with --max-spend.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
# A report takes the jobs in this order, so the questions that tell tools apart come first.
include: [../reports/full.yaml, hard.yaml, search.yaml, symbols.yaml, ../reports/retrieval.yaml, ../reports/freshness.yaml,
          ../reports/parallel.yaml, agent-issues.yaml, agent-questions.yaml, agent-explore.yaml]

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
  # These three suites take over two hours on all their repos, so here they have few. Their own specs have the rest.
  - scenarios: [docstring-queries]
    repos: [flask-release]
    backends: &describing [bm25-chunks, minilm-chunks, semble, probe, probe-json, codegraph-optave-minilm, lean-ctx,
                           codegraph-colby, code-review-graph, blind-biggest-10, blind-most-imported]
  - {scenarios: [docstring-queries], repos: [flask-release], backends: [bm25-chunks, semble], vars: {limit: [3]}}
  - {scenarios: [history-queries], repos: [gin], backends: *describing}
  - scenarios: [freshness]
    repos: [flask-release]
    backends: [ripgrep, codedb, codeindex, codegraph-colby, codegraph-optave-watch, code-review-graph-watch,
               code-index-mcp-watch, code-context-sync, lean-ctx, lean-ctx-graph-watch, semble, serena, ctags, global,
               fts5-trigram-cli, graphify-watch, pyright, ty, pyrefly, jedi-language-server, blind-newest]
  - {scenarios: [freshness-with-update], repos: [flask-release], backends: [ripgrep, ctags, global, fts5-trigram-cli]}
  - {scenarios: [freshness], repos: [gson], backends: [ripgrep, cscope-updating]} # It reads only C and Java.
  - scenarios: [parallel-1, parallel-4, parallel-16]
    repos: [flask-release]
    backends: [ripgrep, ctags, codegraph-colby, serena, serena-http, pyright, pyrefly]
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
