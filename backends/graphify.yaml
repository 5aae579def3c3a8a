# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  graphify:
    about: Graphify parses the repo into a graph, and serves it over MCP.
    install: {pypi: ["graphifyy[mcp]==0.9.113"]}
    version: {run: [graphify, --version], match: 'graphify ([\d.]+)'}
    env: {GRAPHIFY_NO_AUTO_REFRESH: "1"}
    artifacts: [graphify-out/graph.json]
    server:
      run: [graphify-mcp, "{{ repo.dir }}/graphify-out/graph.json"]
    tasks:
      index:
        run: [graphify, update, "{{ repo.dir }}"]
      find-symbol:
        call: get_node
        args: {label: "{{ case.symbol }}"}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        # A community is named after a node, often a file, and is no part of the answer.
        reply: {ignore: ['^  Community: .*']}
        caveat: Matches labels loosely and ignores case.
      references:
        call: get_neighbors
        # The budget is Serena's default of 150,000 characters. Graphify's own, 2,000 tokens, would cost it recall.
        args: {label: "{{ case.file }}::{{ case.symbol }}", token_budget: 37500}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        capped_if: '^\[!\] TRUNCATED'
        # An outgoing edge says what the symbol uses, not what uses it.
        reply: {ignore: ['^ *--> .*']}
        caveat: Lists a node's edges in both directions. Only the incoming ones are graded; all count as tokens.
      file-overview:
        na: By design, it has no tool for a file's outline. The variant graphify-contains reads one from the graph.
      search-text:
        na: It has no text search.

  graphify-contains:
    extends: graphify
    about: Graphify, with the edges from a file to what it contains standing in for an outline.
    tasks:
      file-overview:
        call: get_neighbors
        args: {label: "{{ case.file }}", relation_filter: contains, token_budget: 37500}
        error_if: '\A(Error executing|Unknown tool|Provide a node label)'
        empty_if: '\ANo node matching'
        capped_if: '^\[!\] TRUNCATED'

  graphify-0.9.26:
    extends: graphify
    about: The release of Graphify in the published tables, asked as it was there.
    # Its server does not start with version 2 of the MCP SDK.
    install: {pypi: ["graphifyy[mcp]==0.9.26", "mcp==1.30.0"]}
    tasks:
      references:
        args: {label: "{{ case.symbol }}", token_budget: null}
      file-overview:
        na: Its file nodes are keyed by base name, so no file-level answer exists.
