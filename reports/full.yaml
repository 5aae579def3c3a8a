# yaml-language-server: $schema=../schemas/spec.schema.json
# The opening tables of spec/full.yaml, which hold the whole catalogue. Each suite's own tables follow.
reports:
  - title: "All tools: declarations and references"
    text: >-
      25 symbols of Flask's source release, with a compiler's answer key. Each time is the median over the
      questions that the tool answered, so read it beside that count.
    table:
      where:
        scenario: symbol-answers
        repo: flask-release
        # Variants and older versions are in the suite's own tables.
        backend: [codeindex, ctags, serena, graphify, lean-ctx, codedb, codegraph-colby, codegraph-optave, code-context,
                  code-review-graph, code-index-mcp, ast-grep, ripgrep]
      each: [task]
      rows: [backend]
      values:
        - {metric: answered}
        - {metric: precision}
        - {name: recall, metric: recall}
        - {metric: dead_paths}
        - {label: time}
        - {name: tokens, metric: tokens, statistic: mean}
    chart: {kind: scatter, x: tokens, y: recall}

  - title: "All tools: names that several declarations share"
    text: >-
      On the same repo, graded by line: F1 is 100% for the right lines and no others. A tool that gives no lines is
      scored by file, which is far easier, and comes last. The other repos are in the suite's own tables.
    table:
      where: {scenario: [hard-definitions, hard-uses, hard-callers], repo: flask-release, case.stratum: shared}
      each: [task]
      rows: [backend]
      best: 1000
      values:
        - {name: f1, metric: f1}
        - {metric: f1, statistic: difference, baseline: ripgrep, label: F1 gain over ripgrep}
        - {name: tokens, metric: tokens, statistic: mean}
        - {calls: first, label: first call}
    chart: {kind: scatter, x: tokens, y: f1}

  - title: "All tools: building the index"
    text: >-
      On the same repo. Each time runs until the tool finds a declaration that was added beforehand, so work that it
      puts off until the first question counts too.
    table:
      where: {scenario: [cold-index, warm-index, one-file-index], repo: flask-release}
      rows: [backend]
      values:
        - {metric: ready_ms, label: cold, where: &cold {scenario: cold-index}}
        - {metric: ready_ms, label: nothing changed, where: {scenario: warm-index}}
        - {metric: ready_ms, label: one file changed, where: {scenario: one-file-index}}
        - {label: index size, metric: artifact_bytes, where: *cold}
        - {label: peak memory, metric: peak_rss_bytes, where: *cold}
        - {label: repeated builds, metric: determinism, where: *cold}
        - {label: install size, metric: install_bytes, where: *cold}
    chart: {kind: intervals}

  - title: Declarations in a large repo
    text: To save time, only a few tools are asked. The tables of text search have the same repo.
    table:
      where: {scenario: large-symbols}
      rows: [repo, backend]
      values:
        - {metric: repo_files}
        - {metric: answered}
        - {label: time}
        - {metric: tokens, statistic: mean}
