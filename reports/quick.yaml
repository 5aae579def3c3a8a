# yaml-language-server: $schema=../schemas/spec.schema.json
reports:
  - title: Building the index
    text: A cold build, timed until the tool gives its first right answer.
    table:
      where: {scenario: cold-index}
      rows: [backend]
      values:
        - {metric: ready_ms, label: until a right answer, interval: true}
        - {statistic: ratio, label: ratio to the fastest}
        - {metric: artifact_bytes, label: index size}
        - {metric: peak_rss_bytes, label: peak memory}
        - {metric: determinism, label: repeated builds}
    chart: {kind: intervals}

  - title: Finding a declaration
    table:
      where: {scenario: quick-symbols}
      rows: [backend]
      values: &answers
        - {name: time, label: latency, interval: true}
        - {statistic: ratio, label: ratio to the fastest}
        - {metric: answered}
        - {metric: precision}
        - {metric: tokens, statistic: mean}
        - {metric: dead_paths}
    chart: {kind: intervals}

  - title: Tracing a use to its declaration
    text: Graded by line. Where several declarations share a name, matching by name cannot tell which is meant.
    table:
      where: {scenario: quick-definitions}
      rows: [case.stratum, backend]
      best: 1000
      values:
        - {metric: f1}
        - {metric: f1, statistic: difference, baseline: ripgrep, label: F1 gain over ripgrep}
        - {metric: answered}
        - {calls: first, label: first call}
        - {label: repeat}
        - {metric: tokens, statistic: mean}

  - title: Searching for text
    table:
      where: {scenario: quick-search}
      rows: [backend]
      values: *answers
    chart: {kind: distribution, x: time}

  - title: Where the time of a search goes
    text: A round trip includes the transport. An engine time is what the tool says of itself.
    table:
      where: {scenario: quick-search, backend: [ripgrep, fts5-trigram]}
      rows: [case.kind, case]
      columns: [backend]
      values:
        - {label: round trip}
        - {metric: engine_ms, label: engine, where: {backend: fts5-trigram}}

  - title: Each symbol's grade
    table:
      where: {scenario: quick-symbols}
      rows: [case]
      columns: [backend]
      metric: grade
      optional: true
