# How `bench-run check` tries a shipped task that no scenario of the user's spec measures.
include: ["builtin:tasks.yaml"]

scenarios:
  check-symbols:
    setup: [index, start]
    measure: [find-symbol, references, file-overview, grep-name, list-symbols]
    cases: {generate: symbols, count: 5, answers: {references: references, file-overview: bare-outline}}
  check-search:
    setup: [index, start]
    measure: [search-text]
    cases: {generate: queries, count: 1}
