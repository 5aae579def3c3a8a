# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  code-review-graph:
    about: code-review-graph parses the files that git tracks into a SQLite graph, and serves it over MCP. It has no embeddings here.
    install: {pypi: [code-review-graph==2.3.9]}
    version: {run: [code-review-graph, --version], match: 'code-review-graph ([\d.]+)'}
    env: {FASTMCP_CHECK_FOR_UPDATES: "off", GIT_CONFIG_NOSYSTEM: "1"}
    artifacts: [.code-review-graph/graph.db]
    server:
      run: [code-review-graph, serve]
    tasks:
      # Its update asks git what changed.
      make-git-repo:
        run: [sh, -c, "git init -q && git add -Af && git -c user.name=bench-run -c user.email=bench-run commit -q --allow-empty -m copy"]
      index:
        run: [sh, -c, "if [ -d .code-review-graph ]; then exec code-review-graph update; else exec code-review-graph build; fi"]
      find-symbol:
        call: semantic_search_nodes_tool
        args: {query: "{{ case.symbol }}", limit: 10}
        error_if: &review-graph-error '\A\{"status":"error"'
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names and signatures, which also lists near matches.
      references:
        call: query_graph_tool
        args: {pattern: callers_of, target: "{{ case.file }}::{{ case.qualified }}", max_results: 1000}
        error_if: *review-graph-error
        empty_if: '\A\{"status":"(not_found|ambiguous)"'
        capped_if: '"results_omitted":[1-9]'
        traits: {cap: "1,000 calls"}
        caveat: Lists calls only; subclasses and other uses are separate queries. It finds a method only with its class, so it is told that too.
      file-overview:
        call: query_graph_tool
        args: {pattern: file_summary, target: "{{ case.file }}", max_results: 1000}
        error_if: *review-graph-error
        empty_if: '"result_count":0,'
      search-text:
        na: It has no text search.
