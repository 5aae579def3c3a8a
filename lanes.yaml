# yaml-language-server: $schema=schemas/spec.schema.json
# Agent lanes, the questions that they are asked, and the scenarios of the agent suites. docs/agents.md gives the reasons.
include: [backends.yaml, repos.yaml]

tasks:
  locate-bug:
    title: Finding the files behind a bug
    about: Given a bug report, name the source files that its fix changed.
    prompt: |
      This bug was reported in the repository in your working directory:

      {{ case.report }}

      Find the source files that must change to fix it. Do not make the fix. End with the paths of those files,
      from the repository's root, one on each line. Every path in your final message counts as part of your
      answer, so leave out tests, documents and files that you only looked at.
    accept: [exact, extra, partial]
    min_precision: 0.5
    min_recall: 0.5
  answer-question:
    title: Answering a question about the code
    about: Answer a question about the repo in prose.
    prompt: |
      Answer this question about the repository in your working directory. Cite files by their paths from its root.

      {{ case.question }}

backends:
  files:
    about: The baseline. An agent that can list, search and read files, and run read-only shell commands.
    lane: {tools: [glob, grep, read, bash]}

  # The baseline's tools and one MCP server. No allow-list holds a tool that edits, indexes or runs a shell.
  with-codegraph-optave:
    extends: files
    about: The baseline, and the tools of @optave/codegraph that need neither git history nor embeddings.
    lane:
      backends:
        - backend: codegraph-optave
          allow: [where, query, context, brief, path, file_deps, file_exports, impact_analysis, fn_impact, module_map,
                  structure, symbol_children, list_functions, execution_flow, implementations, interfaces, ast_query]

  with-codegraph-colby:
    extends: files
    about: The baseline, and the graph tools of @colbymchenry/codegraph.
    lane:
      backends:
        - {backend: codegraph-colby, allow: [codegraph_explore, codegraph_search, codegraph_node]}

  with-serena:
    extends: files
    about: The baseline, and Serena's symbol lookups.
    caveat: Every run starts the server anew, so a run's time includes the wait for its language server.
    lane:
      backends:
        - {backend: serena, allow: [find_symbol, find_referencing_symbols, get_symbols_overview]}

  with-graphify:
    extends: files
    about: The baseline, and Graphify's graph queries.
    lane:
      backends:
        - {backend: graphify, allow: [query_graph, get_node, get_neighbors, shortest_path]}

  with-lean-ctx:
    extends: files
    about: The baseline, and lean-ctx's composed context, search, reader and call graph.
    lane:
      backends:
        - {backend: lean-ctx, allow: [ctx_compose, ctx_search, ctx_read, ctx_callgraph]}

  with-code-context:
    extends: files
    about: The baseline, and code-context's ranked search and SQL.
    caveat: Its index has no embeddings here, so its search ranks by words alone.
    lane:
      backends:
        - {backend: code-context, allow: [search, sql]}

  # One command line and nothing else. Each can both search and show lines of a file.
  only-ripgrep:
    about: The baseline among command lines. An agent whose only tool is ripgrep.
    lane:
      backends:
        - backend: ripgrep
          command: [rg, --no-config, --no-ignore]
          usage: |
            ripgrep, with its usual options.
              -n PATTERN [PATH]             lines that match a regular expression
              -n -A N -B N PATTERN PATH     the same, with the lines around them
              -l PATTERN                    files that match
              --files -g GLOB               files by name
          refuse: [--pre, --hostname-bin, -z, --search-zip, -L, --follow]

  only-fts5:
    about: An agent whose only tool is the sqlite3 shell, on a trigram index of the repo.
    lane:
      backends:
        - backend: fts5-trigram-sql
          # After "--" no argument is an option, so the agent cannot lift safe mode.
          command: [sqlite3, -safe, -readonly, "{{ home }}/index.db", --]
          usage: |
            SQLite. Each argument is one statement. The FTS5 table files(path, body) holds every text file, by trigram.
              SELECT path FROM files WHERE files MATCH '"TEXT"'
                files that hold a string of three or more characters
              SELECT substr(body, instr(body, 'TEXT'), 2000) FROM files WHERE path = 'PATH'
                a part of a file

  only-lean-ctx:
    about: An agent whose only tool is the command line of lean-ctx.
    lane:
      backends:
        - backend: lean-ctx-cli
          command: [lean-ctx]
          allow: [grep, read, find, ls]
          usage: |
            lean-ctx.
              grep PATTERN [PATH]           lines that match a regular expression
              read PATH [-m MODE]           a file; MODE is full, map, signatures or lines:FROM-TO
              find PATTERN [PATH]           files by name
              ls [PATH]                     a folder's entries

  only-codedb:
    about: An agent whose only tool is the command line of codedb.
    lane:
      backends:
        - backend: codedb-cli
          command: [codedb, "{{ repo.dir }}"]
          allow: [search, word, find, outline, tree]
          usage: |
            codedb.
              search [--regex] QUERY        lines that match
              word IDENTIFIER               lines that hold a whole word
              find NAME                     where a symbol is defined
              outline PATH                  a file's symbols
              tree                          the files

  only-codedb-paths:
    about: The agent of only-codedb, told that a search can leave out the text of its lines.
    caveat: It needs a codedb that has --paths-only. An older one takes the flag for the query.
    lane:
      backends:
        - backend: codedb-paths
          command: [codedb, "{{ repo.dir }}"]
          allow: [search, word, find, outline, tree]
          usage: |
            codedb.
              search [--regex] QUERY        lines that match
              search --paths-only QUERY     the same without their text, for when the places are enough
              word IDENTIFIER               lines that hold a whole word
              find NAME                     where a symbol is defined
              outline PATH                  a file's symbols
              tree                          the files

  only-codegraph-colby:
    about: An agent whose only tool is the command line of @colbymchenry/codegraph.
    lane:
      backends:
        - backend: codegraph-colby
          command: [codegraph]
          allow: [query, explore, context, node, callers, callees, impact, files]
          usage: |
            codegraph.
              query NAME                    symbols by name
              explore WORDS, context WORDS  the source and call paths of the symbols that match
              node NAME                     a symbol's source, callers and callees
              node -f PATH [--offset N --limit N]   lines of a file
              callers NAME, callees NAME, impact NAME
              files                         the files

  fts5-trigram-sql:
    extends: fts5-trigram-cli
    about: The index of fts5-trigram, with the sqlite3 shell installed beside it.
    install: {conda: [sqlite=3.53]}

# Each bug is asked at the commit before its fix. Case files and questions come from pinned repos too.
repos:
  flask-5797: {extends: flask, about: Flask before pull request 5797., source: {commit: 5addaf833b2e8c7a616f89dd8ad5a44b07d7c000}}
  flask-5799: {extends: flask, about: Flask before pull request 5799., source: {commit: 49b7e7bc8fb69d605719991d1c0a99fcee689053}}
  flask-5917: {extends: flask, about: Flask before pull request 5917., source: {commit: d3b78fd18a8d9e224cb9ef58a23cec9b1ffc9ce9}}
  flask-5928: {extends: flask, about: Flask before pull request 5928., source: {commit: 7b0088693ece1bd3a9238a6fdf56ed8df7a4d43b}}
  flask-4grg: {extends: flask, about: Flask before the fix of GHSA-4grg-w6v8-c28g., source: {commit: 941efd4a36ed0f27e13758874f95e3aa1d3ee163}}
  flask-68rp: {extends: flask, about: Flask before the fix of GHSA-68rp-wp8r-4726., source: {commit: 27be9338405382445a7cb01151e084559b98d602}}
  next.js-89127: {extends: next.js, about: Next.js before pull request 89127., source: {commit: 59c48b73b4a01b4b5b9277eff1e62d75097ba812}}
  next.js-88589: {extends: next.js, about: Next.js before pull request 88589., source: {commit: 52b2b8be6a74b4f65fe595de1d6e3311efd3c446}}
  next.js-88999: {extends: next.js, about: Next.js before pull request 88999., source: {commit: 1c73ca5a58e3ec8ab6f1b908f2819245a6147469}}
  next.js-90181: {extends: next.js, about: Next.js before pull request 90181., source: {commit: 87f609e710650c5b05664ac1da3b2cd35a643d78}}
  next.js-89202: {extends: next.js, about: Next.js before pull request 89202., source: {commit: 0e457e95a96089eea85159635d7b75838699dd87}}

  flask-swe-qa:
    extends: flask
    about: Flask at the commit that SWE-QA asks about.
    source: {commit: 85c5d93cbd049c4bd0679c36fd1ddcae8c37b642}
  django-swe-qa:
    about: Django at the commit that SWE-QA asks about.
    source: {git: https://github.com/django/django, commit: 14fc2e97036fc9d7acb55ada4f16f1aa3bdc5ec7}
    language: python
  infino:
    about: A search engine in Rust, two weeks before code-context's questions about it were published.
    source: {git: https://github.com/infino-ai/infino, commit: b84a0124c7d70560393d2628a7abbb82db36f622}
    language: rust
  regex:
    about: Rust's regular expression crates, as they were when the search shootout was published.
    source: {git: https://github.com/rust-lang/regex, commit: 839d16bc65b60e2006d3599d20bfa6efc14049d8}
    language: rust

  swe-qa-source:
    about: The questions and reference answers of SWE-QA (arXiv 2509.14635, Apache-2.0).
    source: {git: https://github.com/peng-weihan/SWE-QA-Bench, commit: d7bf283d65f4bbdc86ead92fc130eee4986355f0}
  code-context-source:
    about: The question sets of code-context (Apache-2.0).
    source: {git: https://github.com/infino-ai/code-context, commit: 69eebda8bbe62544dc707a85546d60b5aabfc2c8}
  shootout-source:
    about: The agent tasks of the search shootout (MIT, by its README).
    source: {git: https://github.com/justrach/code-search-shootout, commit: 198aab2fa8843331f274348fad6507d5335c23c6}

scenarios:
  agent-bugs:
    about: >
      Real bugs, each at the commit before its fix. The reports are model-written, and the expected files are the
      source files that the fix changed. A run is solved if it names half of them, and half of what it names is right.
    setup: [index]
    measure: [locate-bug]
    cases:
      - file: spec/cases/flask-bugs.yaml
      - file: spec/cases/next.js-bugs.yaml
    warmup: 0
    runs: 3
    timeout: 1800
    agent:
      model: &model claude-sonnet-4-6
      system: &system >-
        You answer questions about the code repository in your working directory. Check what you say against its
        code, with the tools that you have. You cannot change files or ask the user anything. Your last message
        is your answer.
      max_turns: 50
      budget_usd: 2

  agent-swe-qa:
    about: SWE-QA's questions about Django and Flask. A model judges each answer against the data set's own.
    setup: [index]
    measure: [answer-question]
    cases:
      - {file: Benchmark/django.jsonl, in_repo: swe-qa-source, repo: django-swe-qa, fields: {reference: answer}}
      - {file: Benchmark/flask.jsonl, in_repo: swe-qa-source, repo: flask-swe-qa, fields: {reference: answer}}
    warmup: 0
    runs: 1
    timeout: 1800
    agent:
      model: *model
      system: *system
      max_turns: 50
      budget_usd: 1
      judge:
        model: &judge claude-sonnet-4-5-20250929
        # Clarity, which SWE-QA also scores, is left out: a clear wrong answer would earn it.
        rubric:
          correctness: Nothing that the answer says about the main point conflicts with the reference.
          completeness: It covers the main points of the reference.
          relevance: It is about the same code as the reference, and answers what was asked.
          reasoning: Its account of how or why follows from the code that it cites, and reaches the reference's conclusion.
        min_score: 0.75

  agent-infino:
    about: code-context's questions about infino. They have no reference answers, so nothing checks what a lane says.
    setup: [index]
    measure: [answer-question]
    cases:
      - {file: bench/questions/infino.json, in_repo: code-context-source, repo: infino, fields: {question: q, kind: cat}}
    warmup: 0
    runs: 3
    timeout: 1800
    agent: {model: *model, system: *system, max_turns: 50, budget_usd: 1}

  agent-exploration:
    about: The search shootout's 16 exploration tasks. A model judges each answer on the shootout's five points.
    setup: [index]
    measure: [answer-question]
    cases:
      - {file: eval/tasks.json, in_repo: shootout-source, where: {id: "^T"}, repo: react,
         fields: &shootout {question: prompt, reference: ground_truth, kind: niche.query_type}}
      - {file: eval/tasks.json, in_repo: shootout-source, where: {id: "^R"}, repo: regex, fields: *shootout}
      - {file: eval/tasks.json, in_repo: shootout-source, where: {id: "^F"}, repo: flask, fields: *shootout}
      - {file: eval/tasks.json, in_repo: shootout-source, where: {id: "^G"}, repo: gin, fields: *shootout}
    warmup: 0
    runs: 3
    timeout: 1800
    agent:
      model: *model
      system: *system
      max_turns: 50
      budget_usd: 1
      judge:
        model: *judge
        rubric:
          file: It names the file or files that the reference names. Line numbers may differ.
          function: It names the functions, types or sites that the reference names.
          snippet: The code that it quotes fits the reference. Where no code is asked for, the details that it cites do.
          explanation: Its explanation agrees with the reference.
          completeness: It gives every part that the question asks for.
        min_score: 0.8
