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
    each_task: {except: [make-git-repo, index], error_if: '\A\{"status":"error"'}
    tasks:
      # Its update asks git what changed.
      make-git-repo:
        run: [sh, -c, "git init -q && git add -Af && git -c user.name=bench-run -c user.email=bench-run commit -q --allow-empty -m copy"]
      index:
        run: [code-review-graph, build]
        run_again: [code-review-graph, update]
      find-symbol:
        call: semantic_search_nodes_tool
        args: {query: "{{ case.symbol }}", limit: 10}
        traits: {case: insensitive, cap: 10 symbols}
        caveat: A ranked search over names and signatures, which also lists near matches.
      find-by-description:
        call: semantic_search_nodes_tool
        args: {query: "{{ case.query }}", limit: 10}
        reply: {locations: {select: "results[].{path: file_path, line: line_start, end: line_end}"}}
        traits: {match: words of names and signatures, cap: 10 symbols}
        caveat: Without its optional embeddings, which its makers advise for such questions.
      references:
        call: query_graph_tool
        args: {pattern: callers_of, target: "{{ case.file }}::{{ case.qualified }}", max_results: 1000}
        empty_if: '\A\{"status":"(not_found|ambiguous)"'
        capped_if: '"results_omitted":[1-9]'
        traits: {cap: "1,000 calls"}
        caveat: Lists calls only; subclasses and other uses are separate queries. It finds a method only with its class, so it is told that too.
      go-to-definition:
        call: semantic_search_nodes_tool
        args: {query: '{{ case.qualified | replace("::", ".") if case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.symbol }}', limit: 20}
        reply:
          ignore: ['\{"name":"(?!{{ case.symbol | regex_escape }}").*?"line_start"'] # Near matches.
          locations: {pattern: '"file_path":"(?P<path>[^"]+)","line_start":(?P<line>\d+)'}
        traits: {cap: 20 symbols}
        caveat: A ranked search, which cannot be told where the name is used. Only whole matches are graded; all count as tokens.
      find-uses:
        first:
          - run: [printf, 'callers_of\nreferences_to\ninheritors_of\n']
            pick: {pattern: '^(?P<kind>\w+)$', limit: 3}
        call: query_graph_tool
        args: {pattern: "{{ picked.kind }}", target: "{{ case.file }}::{{ case.qualified }}", max_results: 1000}
        capped_if: '"results_omitted":[1-9]'
        reply: &edges {locations: {select: "edges[].{path: file_path, line: line}"}}
        traits: {cap: "1,000 of each kind"}
        caveat: Three queries, for calls, other references and subclasses. Its time also holds the start of `printf`, which lists them.
      find-callers:
        call: query_graph_tool
        args: {pattern: callers_of, target: "{{ case.file }}::{{ case.qualified }}", max_results: 1000}
        capped_if: '"results_omitted":[1-9]'
        reply: *edges
        traits: {cap: "1,000 calls"}
      file-overview:
        call: query_graph_tool
        args: {pattern: file_summary, target: "{{ case.file }}", max_results: 1000}
        empty_if: '"result_count":0,'
      search-text:
        na: It has no text search.

  code-review-graph-watch:
    extends: code-review-graph
    about: code-review-graph with `code-review-graph watch` beside its server, which waits 1 s after a change.
    server:
      # Its `serve --auto-watch` does not update the search index, and so loses a declaration that moves.
      run:
        - sh
        - -c
        - |
          code-review-graph watch > "$HOME/watch.log" 2>&1 &
          until grep -qs "Watching .* for changes" "$HOME/watch.log"; do kill -0 $! && sleep 0.05 || { cat "$HOME/watch.log" >&2; exit 1; }; done
          exec code-review-graph serve
