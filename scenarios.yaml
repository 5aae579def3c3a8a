# yaml-language-server: $schema=schemas/spec.schema.json
# How tasks are measured. These scenarios make their own cases, so they work on any repo.
include: [tasks.yaml, backends.yaml]

scenarios:
  cold-index:
    title: from nothing
    about: >
      A full build in a fresh copy of the repo, with a fresh home folder. It counts only if the tool then
      finds a declaration that was added to the repo beforehand.
    setup: [touch]
    before_each: [reset, make-git-repo]
    measure: [index]
    patience: 20
    verify: &finds-the-new-declaration
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: search-text, with: {query: "{{ touch.symbol }}"}}
      # A tool that names the changed file whatever it is asked has found nothing.
      - {task: find-symbol, with: {symbol: "{{ touch.absent }}"}}
      - {task: search-text, with: {query: "{{ touch.absent }}"}}
    slow: {over: 60, runs: 3}

  warm-index:
    title: when nothing has changed
    about: The build command again, with the index in place and no file changed. The first build is the warm-up.
    setup: [touch, make-git-repo, index]
    measure: [index]
    patience: 20
    verify: *finds-the-new-declaration
    warmup: 0

  one-file-index:
    title: after one file has changed
    about: >
      The build command again, after a new declaration was added to one file. It counts only if the tool then
      finds that declaration. The first build is the warm-up.
    setup: [make-git-repo, index]
    before_each: [touch]
    measure: [index]
    patience: 20
    verify: *finds-the-new-declaration
    warmup: 0

  symbol-activation:
    title: with the server's start
    about: From starting the server, on a built index, to its first answer about the repo's most used symbol.
    setup: [make-git-repo, index]
    before_each: [stop]
    measure: [find-symbol]
    cases: &most-used
      generate: symbols
      pick: most-used
      count: 1
      indexers: &indexers [scip-typescript, scip-python, scip-rust, go-types, javac]
      answers: {references: references, file-overview: bare-outline, list-symbols: listing, grep-name: lines}
    slow: {over: 60, runs: 3}

  symbol-calls:
    title: for the most used name
    about: Three questions about the repo's most used symbol and its file, on a built index and a running server.
    setup: [make-git-repo, index, start]
    measure: [find-symbol, references, file-overview]
    cases: *most-used
    sessions: 3
    slow: {over: 60, runs: 3}

  symbol-engine:
    title: inside a library
    about: The questions of symbol-calls, put to a library that times its own calls.
    setup: [make-git-repo, index, start]
    measure: [find-symbol, references]
    cases: *most-used

  symbol-table:
    about: A new process prints every symbol of the repo. It must name the most used one and its file.
    measure: [list-symbols]
    cases: *most-used
    slow: {over: 60, runs: 3}

  symbol-callers:
    about: The callers of every function, worked out at once. It counts only if the same scan holds a new declaration.
    setup: [touch, start]
    measure: [caller-index]
    verify:
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: find-symbol, with: {symbol: "{{ touch.absent }}"}}

  symbol-payloads:
    title: asked once
    about: The size of one answer about the repo's most used symbol. It is asked once, since only the reply matters.
    setup: [make-git-repo, index, start]
    measure: [find-symbol]
    cases: *most-used
    warmup: 0
    runs: 1

  symbol-grep:
    about: The baseline for symbol-payloads, which is every line that holds the same name.
    measure: [grep-name]
    cases: *most-used
    warmup: 0
    runs: 1

  symbol-answers:
    title: for names across the repo
    about: >
      25 symbols that one file declares, sampled across the repo's files. The second reply is graded, since a
      language server that is still loading may find nothing.
    setup: [make-git-repo, index, start]
    measure: [find-symbol, references]
    cases:
      generate: symbols
      count: 25
      indexers: *indexers
      answers: {references: references}
    runs: 1

  hard-definitions:
    about: >
      100 uses of a name, each to be traced to its declaration. In half of them, several declarations share the
      name. Each is asked once, and graded by line.
    setup: [make-git-repo, index, start]
    measure: [go-to-definition]
    cases: {generate: definitions, count: 100, indexers: *indexers}
    warmup: 0
    runs: 1

  hard-uses:
    about: >
      100 declarations, each with all the lines that use it. Half of them share their name with another. Each is
      asked once, and graded by line.
    setup: [make-git-repo, index, start]
    measure: [find-uses]
    cases: {generate: uses, count: 100, indexers: *indexers}
    warmup: 0
    runs: 1

  hard-callers:
    about: >
      100 functions, each with all the functions that call it. Half of them share their name with another. Each is
      asked once, and graded by line.
    setup: [make-git-repo, index, start]
    measure: [find-callers]
    cases: {generate: callers, count: 100, indexers: *indexers}
    warmup: 0
    runs: 1

  history-queries:
    title: worded as a commit's subject
    about: >
      The subjects of the latest 100 commits that changed a few functions. Each asks for those functions, on a
      commit from before the change.
    setup: [make-git-repo, index, start]
    measure: [find-by-description]
    cases: {generate: history, count: 100}
    warmup: 0
    runs: 1

  docstring-queries:
    title: worded as documentation
    about: >
      100 descriptions from the repo's own documentation. Each asks for its function, on a copy in which no
      function is documented.
    setup: [make-git-repo, index, start]
    measure: [find-by-description]
    cases: {generate: docstrings, count: 100}
    warmup: 0
    runs: 1

  freshness:
    title: by itself
    about: >
      A file is edited, deleted or renamed, or git switches to a commit that differs in up to 20 files. Nobody asks the
      tool to update. It is asked at once where a name is declared, and again until it is right, for up to 20 s.
    setup: [make-git-repo, index, start]
    measure: [find-changed]
    cases: &changes {generate: changes, steps: [edit, delete, rename, switch]}
    patience: 20
    warmup: 0
    runs: 1

  freshness-with-update:
    title: when told to update
    about: The changes of freshness, each followed by the tool's build command, as a hook would run it. That counts in the time.
    setup: [make-git-repo, index, start]
    before_each: [index]
    measure: [find-changed]
    cases: *changes
    patience: 20
    warmup: 0
    runs: 1

  parallel-1:
    title: from one caller
    about: >
      The questions of hard-definitions from one caller, as the reference for parallel-4 and parallel-16. Each has
      been asked once before, so that no loading is timed.
    in_flight: 1
    setup: [make-git-repo, index, start]
    measure: [go-to-definition]
    cases: &uses-of-names {generate: definitions, count: 100, indexers: *indexers}
    slow: &once-if-slow {over: 0.005, runs: 1} # A fast server's one run is over too soon to give a steady figure.

  parallel-4:
    title: from 4 callers at once
    about: The same as parallel-1, from four callers at once.
    in_flight: 4
    setup: [make-git-repo, index, start]
    measure: [go-to-definition]
    cases: *uses-of-names
    slow: *once-if-slow

  parallel-16:
    title: from 16 callers at once
    about: The same as parallel-1, from sixteen callers at once.
    in_flight: 16
    setup: [make-git-repo, index, start]
    measure: [go-to-definition]
    cases: *uses-of-names
    slow: *once-if-slow
