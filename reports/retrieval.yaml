# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/retrieval.yaml. It suits any spec that asks find-by-description.
include: [../tasks.yaml]
reports:
  - title: "Code from a description: quality against tokens and time"
    text: >-
      Each source of questions has a table of its own, since they can rank the tools differently. nDCG@10 is 1 for all
      the right code, in the best order. A reply is right if one of its first five results hits, and tokens per right
      answer pay for the wrong replies too. A name with @ is one setting of a sweep.
    table:
      where: &described {task: find-by-description}
      each: [scenario]
      rows: [backend]
      best: 1000
      values:
        - {name: quality, metric: ndcg@10, interval: true}
        - {metric: answered}
        - {metric: tokens_per_answer}
        - {name: tokens, metric: tokens, statistic: mean}
        - {name: time, label: time}
    chart: {kind: scatter, x: [tokens, time], y: quality}

  - title: "Code from a description: recall within a budget of tokens"
    text: >-
      How much of the right code an agent has reached after reading that many tokens of results, in order. A line
      that is only named is paid for as if it were read, so neither whole files nor wide ranges help.
    table:
      where: *described
      each: [scenario]
      rows: [backend]
      best: 1000
      values:
        - {metric: recall@500tokens}
        - {metric: recall@2000tokens}
        - {metric: recall@8000tokens}
    chart: {kind: curve}

  - title: "Code from a description: by repo"
    table:
      where: *described
      each: [scenario, repo]
      rows: [backend]
      best: 1000
      values:
        - {metric: ndcg@10}
        - {metric: mrr}
        - {metric: hit@5}
        - {metric: recall@10}
        - {metric: file_recall}
        - {metric: tokens, statistic: mean}
        - {label: time}
        - {metric: install_bytes}
