# yaml-language-server: $schema=../schemas/spec.schema.json
format: 1
name: agent-questions
title: Answering questions about a repo, with and without an index
about: >
  An agent answers questions in prose. Lanes differ only in their tools: the baseline has file tools, and each other
  lane has one MCP server as well. A model judges the answers about Django and Flask, which an agent may partly know
  by heart. The answers about infino have no key, so there a saving says nothing about quality.
author: The bench-run maintainers
interest: None. They maintain no benchmarked tool, apart from the adapters in adapters/.
seed: 1
include: [../lanes.yaml, ../reports/agents.yaml]

matrix:
  - scenarios: [agent-infino]
    repos: [infino]
    backends: &lanes [files, with-code-context, with-lean-ctx, with-codegraph-colby]
  - scenarios: [agent-swe-qa]
    repos: [flask-swe-qa, django-swe-qa]
    backends: *lanes
