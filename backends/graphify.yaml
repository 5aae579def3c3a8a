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
    each_task: &failures
      except: [index]
      error_if: '\A(Error executing|Unknown tool|Provide a node label)'
      empty_if: '\ANo node matching'
    tasks:
      index:
        run: [graphify, update, "{{ repo.dir }}"]
      find-symbol:
        call: get_node
        args: {label: "{{ case.symbol }}"}
        # A community is named after a node, often a file, and is no part of the answer.
        reply: {ignore: ['^  Community: .*']}
        caveat: Matches labels loosely and ignores case.
      references:
        call: get_neighbors
        # The budget is Serena's default of 150,000 characters. Graphify's own, 2,000 tokens, would cost it recall.
        args: {label: "{{ case.file }}::{{ case.symbol }}", token_budget: 37500}
        capped_if: '^\[!\] TRUNCATED'
        # An outgoing edge says what the symbol uses, not what uses it.
        reply: {ignore: ['^ *--> .*']}
        caveat: Lists a node's edges in both directions. Only the incoming ones are graded; all count as tokens.
      go-to-definition:
        # It looks in the file of the use first, and then everywhere. Each candidate must be asked for its line.
        first:
          - call: get_node
            args: {label: '{{ case.qualified | replace("::", ".") if case.qualified != case.symbol and case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.file ~ "::" ~ case.symbol }}'}
            pick: {pattern: '(?i)^ +id: (?P<id>.+)|\ANo node matching', limit: 20}
          - call: get_node
            args: {label: "{{ picked.id or case.symbol }}"}
            pick: {pattern: '(?i)^ +id: (.+)', limit: 20}
        call: get_node
        args: {label: "{{ picked }}"}
        reply: {locations: {pattern: '^  Source: (?P<path>.+) L(?P<line>\d+)$'}}
        caveat: Looks the name up. It knows no variable's type.
      find-uses:
        first: &node
          - call: get_node
            args: {label: "{{ case.file }}::{{ case.symbol }}"}
            # Of several in the file, the one at the line, which may be that of a decorator.
            pick:
              pattern: '^(  L(?P<line>\d+)\n    id|  ID): (?P<id>.+)'
              when: not picked.line or 0 <= case.line | int - picked.line | int <= 2
        call: get_neighbors
        args: {label: "{{ picked.id }}", token_budget: 37500}
        capped_if: '^\[!\] TRUNCATED'
        reply: &incoming
          locations: {pattern: '^  <-- (?!.* \[(contains|method|rationale_for|imports\w*|re_exports)\] ).* at=(?P<path>.+):L(?P<line>\d+)$'}
        caveat: Gives one edge, and so one line, for each function that uses the name. Outgoing edges count as tokens only.
      find-callers:
        first: *node
        call: get_neighbors
        args: {label: "{{ picked.id }}", relation_filter: calls, token_budget: 37500}
        capped_if: '^\[!\] TRUNCATED'
        reply: *incoming
      file-overview:
        na: By design, it has no tool for a file's outline. The variant graphify-contains reads one from the graph.
      search-text:
        na: It has no text search.

  graphify-contains:
    extends: graphify
    about: Graphify, with the edges from a file to what it contains standing in for an outline.
    each_task: *failures
    tasks:
      file-overview:
        call: get_neighbors
        args: {label: "{{ case.file }}", relation_filter: contains, token_budget: 37500}
        capped_if: '^\[!\] TRUNCATED'

  graphify-watch:
    extends: graphify
    about: Graphify with `graphify watch` beside its server, which waits 3 s after a change.
    install: {pypi: ["graphifyy[mcp,watch]==0.9.113"]}
    server:
      run:
        - sh
        - -c
        - |
          PYTHONUNBUFFERED=1 graphify watch "$0" > "$HOME/watch.log" 2>&1 &
          until grep -qs Watching "$HOME/watch.log"; do kill -0 $! && sleep 0.05 || { cat "$HOME/watch.log" >&2; exit 1; }; done
          exec graphify-mcp "$0/graphify-out/graph.json"
        - "{{ repo.dir }}"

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
      go-to-definition: &not-asked
        na: This release is kept only to repeat the published tables.
      find-uses: *not-asked
      find-callers: *not-asked
