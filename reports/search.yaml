# yaml-language-server: $schema=../schemas/spec.schema.json
# The tables of spec/search.yaml.
reports:
  - title: "Search: time and answers"
    text: >-
      A query is answered if every reply to it named all the files that hold the string. Ranks and ratios are
      over the queries that all ranked backends answered. A command pays for a new process at every call and an
      MCP server does not, so read each time with its transport.
    table:
      where: &searches {scenario: [search-queries, search-generated]}
      each: [scenario, repo]
      rows: [backend]
      values:
        - {metric: transport}
        - {metric: answered}
        - {metric: capped}
        - {metric: precision}
        - {metric: recall}
        - {metric: dead_paths}
        - {statistic: p50, per_session: true}
        - {statistic: rank, label: rank, optional: true}
        - {statistic: ratio, baseline: ripgrep, optional: true}

  - title: "Search: the work that each tool does"
    text: >-
      The answer key is the files that hold the exact string. A tool that ignores case names more, and one that
      matches whole words or stops at a cap names fewer.
    table:
      where: *searches
      rows: [backend]
      values:
        - {metric: transport}
        - {metric: traits}

  - title: "Search: building the index"
    table:
      where: {scenario: search-build}
      each: [repo]
      rows: [backend]
      values:
        - {metric: repo_files}
        - {metric: ready_ms, label: until a right answer}
        - {metric: cpu_ms}
        - {metric: artifact_bytes, label: size on disk}
        - {metric: peak_rss_bytes, label: peak memory}

  - title: "Search: first calls, engine time, memory and tokens"
    text: >-
      A first call is the first time in a session that a query is asked. The engine time is the part of a round
      trip that the tool says it spent searching. Memory is that of a server's whole process tree, or of one command.
    table:
      where: *searches
      each: [scenario, repo]
      rows: [backend]
      values:
        - {metric: transport}
        - {calls: first, label: first call}
        - {calls: repeats, per_session: true, label: later calls}
        - {metric: engine_ms, per_session: true, label: engine time, optional: true}
        - {metric: peak_rss_bytes, label: resident memory}
        - {metric: tokens, statistic: mean}

  - title: "Search: agreement"
    text: How far two backends name the same files, in the replies that were timed. Two can agree and both be wrong.
    table:
      where: *searches
      each: [scenario, repo]
      rows: [backend]
      columns: [rival]
      metric: jaccard

  - title: "Search: files named for each query"
    table:
      where: *searches
      each: [scenario, repo]
      rows: [case]
      columns: [backend]
      metric: found

  - title: "Search: time by kind of query"
    text: Each statistic is taken in each session, and the median of the sessions is shown.
    table:
      where: *searches
      each: [scenario, repo]
      rows: [case.kind, backend]
      values: &spread
        - {metric: transport}
        - {calls: first, label: first call}
        - {statistic: min, per_session: true, label: min}
        - {statistic: p50, per_session: true, label: p50}
        - {statistic: p95, per_session: true, label: p95}
        - {statistic: p99, per_session: true, label: p99}
        - {metric: engine_ms, per_session: true, label: engine p50, optional: true}
        - {metric: found}
        - {metric: precision}
        - {metric: recall}

  - title: "Search: time by query"
    table:
      where: *searches
      each: [scenario, repo]
      rows: [case, backend]
      values: *spread

  - title: "Search: answer caches"
    text: >-
      Here a tool's answer cache is left on. A replay is no search, and may be stale, so these times are in no
      other table.
    table:
      where: {scenario: search-replays}
      each: [repo]
      rows: [backend]
      values:
        - {metric: transport}
        - {metric: answered}
        - {calls: first, label: first call}
        - {calls: repeats, label: replay}

  - title: "Search: a tool's own timing loop"
    table:
      where: {scenario: search-engines}
      each: [repo]
      rows: [backend, case]
      optional: true
      values:
        - {metric: self_reported}

  - title: "Search: ranked results"
    text: >-
      hit@K is the share of symbols whose declaring file is among the first K files of the reply. MRR is the mean
      of one over that file's place, where a miss counts as zero.
    table:
      where: {scenario: search-ranking}
      each: [repo]
      rows: [backend]
      values:
        - {metric: transport}
        - {metric: hit@1}
        - {metric: hit@5}
        - {metric: hit@10}
        - {metric: mrr}
        - {calls: first, label: time}
