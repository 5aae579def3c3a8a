# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: semble-questions
title: semble's published questions
about: >
  The questions that semble's makers publish for five of their 63 repos, on the commits and folders that they index.
  A model wrote the questions and chose the answers, most of which are whole files.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
include: [../backends.yaml, ../reports/retrieval.yaml]

repos:
  annotations:
    source: {git: "https://github.com/MinishLab/semble", commit: 49bd6e216d7f35f45c4626de35763b3c6f7c9c3f}
  flask:
    source: {git: "https://github.com/pallets/flask", commit: 258d68b6ff5e2244386540f48b48bab90d6ab827}
    only: [/src/flask/]
  requests:
    source: {git: "https://github.com/psf/requests", commit: ef439eb779c1eba7cbdeeeb302b11e1e061b4b7d}
    only: [/src/requests/]
  express:
    source: {git: "https://github.com/expressjs/express", commit: 8e022edc9185f540a3fcecaf5e56b850d919cdac}
    only: [/lib/]
  redux:
    source: {git: "https://github.com/reduxjs/redux", commit: aaa04ae8402ba2caba55a9c75bfa8d3df6c78f8c}
    only: [/src/]
  gin:
    source: {git: "https://github.com/gin-gonic/gin", commit: d3ffc9985281dcf4d3bef604cce4e662b1a327a6}

scenarios:
  published-questions:
    title: as semble's makers ask
    setup: [make-git-repo, index, start]
    measure: [find-by-description]
    warmup: 0
    runs: 1
    cases:
      - {file: benchmarks/annotations/flask.json, in_repo: annotations, repo: flask, relevance: &alike {relevant: 1, secondary: 1}}
      - {file: benchmarks/annotations/requests.json, in_repo: annotations, repo: requests, relevance: *alike}
      - {file: benchmarks/annotations/express.json, in_repo: annotations, repo: express, relevance: *alike}
      - {file: benchmarks/annotations/redux.json, in_repo: annotations, repo: redux, relevance: *alike}
      - {file: benchmarks/annotations/gin.json, in_repo: annotations, repo: gin, relevance: *alike}

matrix:
  - scenarios: [published-questions]
    repos: [flask, requests, express, redux, gin]
    backends: [bm25-chunks, minilm-chunks, semble, probe, blind-biggest-10]
