# yaml-language-server: $schema=schemas/spec.schema.json
# The equivalences: each task is one question, which every backend is asked in its own way.

tasks:
  index:
    about: Build the index of the whole repo, or bring it up to date.
  find-symbol:
    about: Name the file that declares a symbol.
    min_precision: 0.1
  file-overview:
    about: List what a file declares.
  search-text:
    about: Name every file that holds a literal string, in the same letter case.
    scan: {input: query}
    min_precision: 0.1
