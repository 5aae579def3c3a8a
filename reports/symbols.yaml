# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/symbols.yaml.
reports:
  - title: Cold index
    text: >-
      From the start of a full build until the tool finds a declaration that was added beforehand. That says nothing
      of how much else it can answer.
    table:
      where: &cold {scenario: cold-index, backend: &tools [codeindex, ctags, serena, graphify]}
      values:
        - {metric: repo_files, label: files}
        - {metric: ready_ms, columns: backend}

  - title: "Cold index: CPU and memory"
    table:
      where: *cold
      rows: [repo, backend]
      values:
        - {metric: ready_ms, label: until a right answer, interval: true}
        - {metric: cpu_ms, label: CPU}
        - {metric: peak_rss_bytes, label: peak memory}
    chart: {kind: intervals}

  - title: Warm and one-file re-index
    text: >-
      Each tool's update, with nothing changed and with one declaration added, until its first right answer. ctags
      has no incremental build, so it reads the whole repo each time.
    table:
      where: {scenario: [warm-index, one-file-index], backend: *tools}
      rows: [repo, backend]
      values:
        - {metric: ready_ms, label: nothing changed, where: {scenario: warm-index}}
        - {metric: ready_ms, label: one file changed, where: {scenario: one-file-index}}
        - {label: "CPU, one file changed", metric: cpu_ms, where: {scenario: one-file-index}}
        - {label: "peak memory, one file changed", metric: peak_rss_bytes, where: {scenario: one-file-index}}

  - title: Queries
    text: >-
      The engine columns are single library calls on a scan in memory, timed inside the adapter: what a host that
      embeds codeindex pays. The full spawn parses the repo and prints every symbol, so it is not a lookup. The
      ctags lookup is a whole readtags process.
    table:
      where: {scenario: [symbol-engine, symbol-callers, symbol-table, symbol-calls]}
      values:
        - {label: "find-symbol, engine", metric: engine_ms, where: {scenario: symbol-engine, task: find-symbol}}
        - {label: "references, engine", metric: engine_ms, where: {scenario: symbol-engine, task: references}}
        - {label: "caller index, engine", metric: engine_ms, where: {scenario: symbol-callers}}
        - {label: full spawn, where: {scenario: symbol-table}}
        - {label: ctags lookup, where: {scenario: symbol-calls, backend: ctags, task: find-symbol}}

  - title: MCP activation
    text: >-
      From the start of the process to the first find-symbol answer, on a built index. codeindex and Graphify load
      their files; Serena also starts a language server.
    table:
      where: {scenario: symbol-activation}
      rows: [repo, case, backend]
      values:
        - {metric: wall_ms, label: to the first answer, interval: true}
        - {metric: grade, label: grade}
        - {metric: cpu_ms, label: CPU}
        - {metric: peak_rss_bytes, label: peak memory}
    chart: {kind: intervals}

  - title: MCP calls
    text: >-
      Median round trips on a running server. Serena's references are resolved by type, which takes time and which
      the others do not attempt. ctags has no server: each of its answers is a new process.
    table:
      where: {scenario: symbol-calls}
      rows: [repo, case, backend]
      columns: task
    chart: {kind: distribution}

  - title: "MCP calls: grades, first calls, CPU and memory"
    text: A first call is the first time in a session that a question is asked, before any cache can hold it.
    table:
      where: {scenario: symbol-calls}
      each: task
      rows: [repo, backend]
      values:
        - {metric: grade, label: grade}
        - {metric: wall_ms, calls: first, label: first call}
        - {metric: cpu_ms, statistic: mean, label: CPU}
        - {metric: peak_rss_bytes, label: peak memory}

  - title: Token economy against grep
    text: >-
      Every line that holds the name, against codeindex's answer as compact JSON. A ratio above 1 means that the
      index gives a model less to read. The baseline is an unskilled search, which prints every mention and not only
      the declaration; each row is one name.
    table:
      where: {scenario: [symbol-grep, symbol-payloads]}
      rows: [repo, case]
      values:
        - {metric: lines, label: grep lines, format: integer, where: {backend: grep-lines}}
        - {name: grep, metric: tokens, label: grep tokens, where: {backend: grep-lines}}
        - {name: index, metric: tokens, label: index tokens, where: {backend: codeindex-engine}}
        - {formula: grep / index, label: ratio, format: times}

  - title: MCP token economy
    text: >-
      The size of each reply, right or wrong. A larger reply is not a worse one: it may hold signatures or code.
      A server's tool list is read once in every conversation.
    table:
      where: {scenario: symbol-calls}
      rows: [repo, backend]
      values:
        - {metric: tokens, columns: task}
        - {metric: tool_list_tokens}

  - title: Payloads
    text: The same question in each reply shape. A tool's default shape is a choice, not a limit.
    table:
      where: {scenario: symbol-payloads}
      rows: backend
      columns: repo
      metric: reply_bytes

  - title: "Answers: find-symbol"
    text: >-
      A compiler's indexer or a parser wrote the key; for Rust that is rust-analyzer, which Serena also uses. Exact
      is the declaring file alone, extra is that file among others, wrong is only other files, and empty is none.
    table:
      where: {scenario: symbol-answers, task: find-symbol}
      rows: [repo, backend]
      values:
        - {metric: answered}
        - {metric: exact}
        - {metric: extra}
        - {metric: wrong}
        - {metric: empty}
        - {metric: dead_paths}
        - {metric: tokens, statistic: mean}
        - {metric: tokens_per_answer}

  - title: "Answers: references"
    text: >-
      Precision and recall are over files. A file may be named or left out at no cost if it only imports the
      name, is a document that mentions it, or uses it where the compiler could not resolve it. The key and
      Serena's language server are built on the same compiler, so they agree more than independent tools would.
      The names asked are unique, which makes precision easy; recall tells the tools apart.
    table:
      where: {scenario: symbol-answers, task: references}
      rows: [repo, backend]
      values:
        - {metric: answered}
        - {metric: grade, label: grades}
        - {metric: precision}
        - {name: recall, metric: recall}
        - {metric: dead_paths}
        - {name: tokens, metric: tokens, statistic: mean}
        - {metric: tokens_per_answer}
    chart: {kind: scatter, x: tokens, y: recall}

  - title: Determinism
    text: >-
      The cold builds of each cell, compared byte for byte. codeindex's cache.json is left out, since it holds the
      source files' modification times.
    table:
      where: *cold
      columns: backend
      metric: determinism

  - title: Index size
    text: >-
      The files that each tool answers from. Graphify's parse cache and reports are left out, as are the caches
      that Serena's language servers keep elsewhere.
    table:
      where: *cold
      columns: backend
      metric: artifact_bytes

  - title: Install footprint
    text: >-
      All that was installed for a tool, with the language server and toolchain that the repo needs. Python, Node
      and programs that the user supplied are not counted.
    table:
      where: *cold
      rows: [repo, backend]
      values:
        - {metric: install_bytes}
        - {metric: own_install_bytes}
        - {metric: parts_install_bytes, label: language server and toolchain}
