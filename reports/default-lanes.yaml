# yaml-language-server: $schema=../schemas/spec.schema.json
# What the default layout adds for agent lanes. Where there are none, it shows nothing.
reports:
  - title: Agents, quality and cost
    text: Tokens are all four kinds, added up for each run. A run that hit a cap is unsolved, and its cost counts.
    table:
      each: [scenario, task]
      rows: [backend]
      optional: true
      values:
        - {name: solved, metric: solved, interval: true}
        - {metric: judge_score}
        - {name: tokens, metric: model_tokens, statistic: mean}
        - {metric: cost_usd, statistic: mean}
        - {metric: model_tokens, statistic: per_solved}
        - {metric: dominates}
    chart: {kind: scatter, x: tokens, y: solved}

  - title: Agents, tokens task by task
    text: The tokens of the row's lane over those of the column's. Under 1 is a saving.
    table:
      each: [scenario, task]
      rows: [backend]
      columns: [rival]
      metric: model_tokens
      statistic: ratio
      optional: true

  - title: Agents, tokens by kind
    table:
      each: [scenario, task]
      rows: [backend]
      metric: model_tokens
      statistic: mean
      optional: true
      values:
        - {kinds: input}
        - {kinds: cache_write}
        - {kinds: cache_read}
        - {kinds: output}

  - title: Agents, what they did
    table:
      each: [scenario, task]
      rows: [backend]
      statistic: mean
      optional: true
      values:
        - {metric: endings}
        - {metric: requests}
        - {metric: tool_calls}
        - {metric: backend_used}
        - {metric: calls_by_tool}
