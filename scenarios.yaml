# yaml-language-server: $schema=schemas/spec.schema.json
# How tasks are measured. These scenarios make their own cases, so they work on any repo.
include: [tasks.yaml]

scenarios:
  cold-index:
    about: >
      A full build in a fresh copy of the repo, with a fresh home folder. It counts only if the tool then
      finds a declaration that was added to the repo beforehand.
    setup: [touch]
    before_each: [reset]
    measure: [index]
    verify:
      - {task: find-symbol, with: {symbol: "{{ touch.symbol }}"}}
      - {task: search-text, with: {query: "{{ touch.symbol }}"}}
    slow: {over: 60, runs: 3}
