# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of a spec that has no `reports`. Include it as builtin:reports/default.yaml to add sections to it.
include: [default-lanes.yaml]
reports:
  - title: Time
    text: >-
      A wrong answer's time does not count, and one that nothing checked is not ranked. A build is ranked on the
      time until the tool's first right answer.
    table:
      each: [scenario, task]
      rows: [repo, backend]
      metric: wall_ms
      values:
        - {statistic: median, interval: true}
        - {statistic: rank, label: rank, optional: true}
        - {statistic: ratio, label: ratio to the fastest, optional: true}
    chart: {kind: intervals}

  - title: Several callers at once
    table:
      each: [scenario, task]
      rows: [repo, backend]
      optional: true
      values: [{metric: throughput}, {metric: in_flight}]

  - title: Answers by stratum
    text: >-
      Generated questions by line ask about unique names, and about names that several declarations share. F1 is 100%
      for the right lines and no others. The other tables pool the strata.
    table:
      where: {case.stratum: "*"}
      each: [scenario, task, repo]
      rows: [case.stratum, backend]
      best: 1000
      values:
        - {metric: f1}
        - {metric: answered}
        - {metric: tokens, statistic: mean}
        - {label: time}

  - title: Answers
    text: >-
      A reply is exact if it names the expected files or lines and no other, extra if it names others too, partial if it
      names only some, wrong if it names only others, and empty if it names none. A case has the grade of its
      worst run.
    table:
      where: {case: "*"}
      each: [scenario, task]
      rows: [repo, backend]
      optional: true
      values:
        - {metric: answered}
        - {metric: grade, label: grades}
        - {metric: precision}
        - {metric: recall}
        - {metric: dead_paths}

  - title: Quality against tokens and time
    text: Tokens are what a model would have to read. Wrong answers cost tokens too.
    table:
      where: {case: "*"}
      each: [scenario, task, repo]
      rows: [backend]
      optional: true
      values:
        - {name: right, metric: answered, format: percent}
        - {name: time, metric: wall_ms}
        - {name: tokens, metric: tokens, statistic: mean}
        - {metric: tokens_per_answer}
        - {metric: tool_list_tokens}
    chart: {kind: scatter, x: [tokens, time], y: right}

  - title: Answers by case
    table:
      where: {case: "*"}
      each: [scenario, task]
      rows: [repo, case]
      columns: [backend]
      metric: grade
      optional: true
      max_rows: 25

  - title: Time by case
    table:
      where: {case: "*"}
      each: [scenario, task]
      rows: [repo, case]
      columns: [backend]
      metric: wall_ms
      max_rows: 25

  - title: First calls and slow calls
    text: A first call is the first time in a session that a question is asked, before any cache can hold it.
    table:
      where: {case: "*"}
      each: [scenario, task]
      rows: [repo, backend]
      optional: true
      values:
        - {calls: first}
        - {name: repeats, calls: repeats}
        - {calls: repeats, statistic: p95}
        - {metric: self_reported}
    chart: {kind: distribution, x: repeats}

  - title: Time against repo size
    text: For work on a whole repo, such as building an index.
    table:
      where: {case: (none)}
      each: [scenario, task]
      rows: [repo, backend]
      values:
        - {name: files, metric: repo_files}
        - {name: time, metric: ready_ms}
    chart: {kind: lines, x: files, y: time}

  - title: Memory, CPU and disk
    table:
      each: [scenario, task]
      rows: [repo, backend]
      optional: true
      values:
        - {metric: peak_rss_bytes, label: peak memory}
        - {metric: cpu_ms, statistic: mean}
        - {metric: artifact_bytes, label: index size}
        - {metric: determinism, label: repeated builds}

  - title: Install size
    table:
      rows: [backend]
      metric: install_bytes
      optional: true
