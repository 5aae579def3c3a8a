# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/parallel.yaml.
reports:
  - title: "Several callers: right answers a second"
    text: >-
      Where more callers get no more done, the tool answers one call at a time, or every core is already busy. The
      time spent on wrong answers counts, and the answers do not. These are single figures with no interval, so they
      name no winner.
    table:
      where: {scenario: &parallel [parallel-1, parallel-4, parallel-16]}
      rows: [repo, backend]
      values:
        - {metric: throughput, label: 1 caller, where: &one {scenario: parallel-1}}
        - {metric: throughput, label: 4 callers, where: &four {scenario: parallel-4}}
        - {metric: throughput, label: 16 callers, where: &sixteen {scenario: parallel-16}}
        - {metric: cores}

  - title: "Several callers: how long one waits"
    text: One call in twenty takes longer than this from asking to the reply.
    table:
      where: {scenario: *parallel}
      rows: [repo, backend]
      calls: replied
      values:
        - {statistic: p95, label: "p95, 1 caller", where: *one}
        - {statistic: p95, label: "p95, 4 callers", where: *four}
        - {statistic: p95, label: "p95, 16 callers", where: *sixteen}
        - {metric: in_flight, label: mean in flight of 16, where: *sixteen}

  - title: "Several callers: right answers"
    text: The questions are the same, so a count that falls is a tool that goes wrong under load.
    table:
      where: {scenario: *parallel}
      rows: [repo, backend]
      values:
        - {metric: answered, label: 1 caller, where: *one}
        - {metric: answered, label: 4 callers, where: *four}
        - {metric: answered, label: 16 callers, where: *sixteen}
