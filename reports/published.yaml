# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/published.yaml: the published tables that do not depend on the machine.
reports:
  - title: Answers
    text: The published "correct" is exact, "incomplete" is extra, and "missed" is wrong and empty together.
    table:
      where: {scenario: published-answers}
      rows: [repo, backend]
      values:
        - {metric: asked}
        - {metric: answered}
        - {metric: exact}
        - {metric: extra}
        - {metric: wrong}
        - {metric: empty}
        - {metric: tokens, statistic: mean}

  - title: MCP token economy
    table:
      where: {scenario: published-calls}
      rows: [repo, case, backend]
      columns: task
      metric: tokens

  - title: Grades of the same replies
    text: The published tables time and count these replies without reading them.
    table:
      where: {scenario: published-calls}
      rows: [repo, case, backend]
      columns: task
      metric: grade

  - title: References of the first hit
    table:
      where: {scenario: published-first-hit}
      rows: [repo, case, backend]
      values:
        - {metric: tokens}
        - {metric: grade, label: grade}

  - title: Token economy against grep
    table:
      where: {scenario: [published-grep, published-payloads]}
      rows: [repo, case]
      values:
        - {metric: lines, label: grep lines, format: integer, where: {backend: grep-lines}}
        - {name: grep, metric: tokens, label: grep tokens, where: {backend: grep-lines}}
        - {name: index, metric: tokens, label: index tokens, where: {backend: codeindex-engine}}
        - {formula: grep / index, label: ratio, format: times}

  - title: Payloads
    table:
      where:
        scenario: published-payloads
        backend: [codeindex, codeindex-concise, codeindex-body, serena-1.6.1, serena-1.6.1-body]
      rows: [repo, case, backend]
      values:
        - {metric: reply_bytes, label: bytes, format: integer}

  - title: Determinism
    table:
      where: &cold {scenario: cold-index, backend: [codeindex, ctags, serena-1.6.1, graphify-0.9.26]}
      columns: backend
      metric: determinism

  - title: Index size
    table:
      where: *cold
      values:
        - {metric: repo_files, label: files}
        - {metric: artifact_bytes, columns: backend}

  - title: Install footprint
    table:
      where: *cold
      rows: [repo, backend]
      values:
        - {metric: install_bytes}
        - {metric: own_install_bytes}
        - {metric: parts_install_bytes, label: language server and toolchain}
