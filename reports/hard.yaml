# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/hard.yaml.
reports:
  - title: "Shared names: the best tool against ripgrep"
    text: >-
      Several declarations share the name that is asked about, so a text search cannot tell which is meant. Replies
      are graded by line: F1 is 100% for the right lines and no others. Under 1× is less than ripgrep. ripgrep is a
      new process each time, and most others are running servers. Each question is asked once, since a server may
      remember it.
    table:
      where: &shared {scenario: &hard [hard-definitions, hard-uses, hard-callers], case.stratum: shared}
      rows: [repo, task, backend]
      best: 1
      values: &against-ripgrep
        - {metric: f1}
        - {metric: f1, statistic: difference, baseline: ripgrep, label: F1 gain over ripgrep}
        - {metric: tokens, statistic: ratio, baseline: ripgrep, calls: replied, label: tokens against ripgrep}
        - {statistic: ratio, baseline: ripgrep, calls: replied, label: time against ripgrep}

  - title: "Shared names: every tool against ripgrep"
    text: >-
      A tool that gives no lines is scored by file, which is far easier. It is marked so, and comes last.
    table:
      where: *shared
      each: [repo, task]
      rows: [backend]
      best: 1000
      values: *against-ripgrep

  - title: "Unique names: every tool against ripgrep"
    text: Only one declaration has the name, which is what a text search is best at.
    table:
      where: {scenario: *hard, case.stratum: unique}
      each: [repo, task]
      rows: [backend]
      best: 1000
      values: *against-ripgrep

  - title: Answers, tokens and time in full
    text: Here a time is that of the right answers alone.
    table:
      where: {scenario: *hard}
      each: [repo, task]
      rows: [case.stratum, backend]
      best: 1000
      values:
        - {metric: f1}
        - {metric: precision}
        - {metric: recall}
        - {metric: file_f1}
        - {metric: answered}
        - {metric: dead_paths}
        - {metric: tokens, statistic: mean}
        - {calls: first, label: time}
