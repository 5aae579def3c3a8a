# yaml-language-server: $schema=../schemas/spec.schema.json
reports:
  - title: A command against itself, and against a list of every file
    table:
      where: {scenario: calibration, backend: [ripgrep, ripgrep-again, list-everything]}
      rows: [backend]
      values:
        - {interval: true}
        - {statistic: ratio, baseline: ripgrep}
        - {statistic: rank}
        - {metric: precision}
  - title: A server against itself
    table:
      where: {scenario: calibration, backend: [fts5-trigram, fts5-trigram-again]}
      rows: [backend]
      values:
        - {interval: true}
        - {statistic: ratio, baseline: fts5-trigram}
