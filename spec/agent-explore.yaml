# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: agent-explore
title: Exploring a repo through one command line
about: >
  An agent explores four repos with one search tool's command line and nothing else: it has no file tools and no
  shell. The tasks are the search shootout's, and a model judges the answers on that benchmark's five points.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../lanes.yaml, ../reports/agents.yaml]

matrix:
  - scenarios: [agent-exploration]
    repos: [react, regex, flask, gin]
    backends: [only-ripgrep, only-fts5, only-lean-ctx, only-codedb, only-codedb-paths, only-codegraph-colby]
