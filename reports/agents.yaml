# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of the agent suites.
include: [../lanes.yaml]

reports:
  - title: Agents, quality and cost
    text: >-
      Tokens are all four kinds, added up for each run. A run that hit a cap is unsolved, and its tokens and cost
      count. An error of the endpoint is in no figure; one of a lane's server is unsolved. Hit rate is the share
      of the expected files that a run named.
    table:
      where: &suites {scenario: [agent-bugs, agent-swe-qa, agent-infino, agent-exploration]}
      each: [scenario]
      rows: [backend]
      values:
        - {name: solved, metric: solved, interval: true}
        - {metric: recall, label: hit rate, optional: true}
        - {metric: precision, optional: true}
        - {metric: f1, optional: true}
        - {metric: judge_score, optional: true}
        - {name: tokens, metric: model_tokens, statistic: mean}
        - {metric: cost_usd, statistic: mean}
        - {name: time, label: median time, format: s}
    chart: {kind: scatter, x: [tokens, time], y: solved}

  - title: Agents, against file tools alone
    text: >-
      Each lane is set against the baseline task by task. A ratio under 1 is a saving; a difference of shares is in
      percentage points. Times are compared on the tasks that both solved.
    table:
      where: {scenario: [agent-bugs, agent-swe-qa, agent-infino]}
      each: [scenario]
      rows: [backend]
      baseline: files
      values: &paired
        - {metric: solved, statistic: difference, label: change in solved}
        - {metric: f1, statistic: difference, label: change in F1, optional: true}
        - {metric: judge_score, statistic: difference, label: change in judge score, optional: true}
        - {name: tokens, metric: model_tokens, statistic: ratio, label: token ratio}
        - {metric: model_tokens, statistic: difference, label: change in tokens a task}
        - {metric: cost_usd, statistic: ratio, label: cost ratio}
        - {statistic: ratio, label: time ratio}
    chart: {kind: intervals, x: tokens}

  - title: Agents, against ripgrep alone
    text: >-
      Each lane is set against the baseline task by task. A ratio under 1 is a saving; a difference of shares is in
      percentage points. Times are compared on the tasks that both solved.
    table:
      where: {scenario: agent-exploration}
      rows: [backend]
      baseline: only-ripgrep
      values: *paired
    chart: {kind: intervals, x: tokens}

  - title: Agents, the price of a solved task
    text: What all of a lane's runs used, the unsolved ones too, over the number that solved their task.
    table:
      where: {scenario: [agent-bugs, agent-swe-qa, agent-exploration]}
      each: [scenario]
      rows: [backend]
      values:
        - {metric: solved}
        - {metric: model_tokens, statistic: per_solved}
        - {metric: cost_usd, statistic: per_solved}
        - {metric: dominates}

  - title: Agents, tokens by kind
    text: The mean for a run. A cached token is priced far below an output token, so equal sums can differ in cost.
    table:
      where: *suites
      each: [scenario]
      rows: [backend]
      metric: model_tokens
      statistic: mean
      values:
        - {metric: solved, optional: true}
        - {label: tokens, kinds: input}
        - {label: tokens, kinds: cache_write}
        - {label: tokens, kinds: cache_read}
        - {label: tokens, kinds: output}

  - title: Agents, what they did
    text: A lane that seldom used its backend is close to a second baseline.
    table:
      where: *suites
      each: [scenario]
      rows: [backend]
      statistic: mean
      values:
        - {metric: solved, optional: true}
        - {metric: endings}
        - {metric: requests}
        - {metric: tool_calls}
        - {metric: denied_calls}
        - {metric: backend_used}
        - {metric: calls_by_tool}

  - title: Agents, by kind of task
    table:
      where: {scenario: [agent-bugs, agent-infino, agent-exploration], case.kind: "*"}
      each: [scenario]
      rows: [case.kind, backend]
      values: &split
        - {metric: asked, label: tasks}
        - {metric: solved, optional: true}
        - {metric: f1, optional: true}
        - {metric: judge_score, optional: true}
        - {metric: model_tokens, statistic: mean}
        - {metric: cost_usd, statistic: mean}

  - title: Agents, by difficulty
    table:
      where: {scenario: agent-bugs}
      rows: [case.difficulty, backend]
      values: *split

  - title: Agents, by task
    table:
      where: {scenario: [agent-bugs, agent-infino, agent-exploration]}
      each: [scenario]
      rows: [case, backend]
      values:
        - {metric: solved, optional: true}
        - {metric: f1, optional: true}
        - {metric: judge_score, optional: true}
        - {metric: model_tokens, statistic: mean}
        - {metric: model_tokens, statistic: difference, baseline: files, optional: true, where: {scenario: [agent-bugs, agent-infino]}}
        - {metric: model_tokens, statistic: difference, baseline: only-ripgrep, optional: true, where: {scenario: agent-exploration}}

  - title: Agents, medians without error runs
    text: >-
      The view of the benchmark that these bugs come from. It leaves out runs that hit a cap or failed, which
      flatters a lane that often does, and it counts only input that was not cached.
    table:
      where: {scenario: agent-bugs}
      rows: [case, backend]
      calls: finished
      statistic: median
      values:
        - {metric: endings}
        - {metric: recall, label: hit rate}
        - {metric: model_tokens, kinds: input, label: tokens}
        - {metric: cost_usd, label: cost}
        - {metric: requests, label: requests}
