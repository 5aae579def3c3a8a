# yaml-language-server: $schema=schemas/spec.schema.json
# The equivalences: each task is one question, which every backend is asked in its own way.
# Each bar is set so that the controls in backends/blind.yaml fail; tests/catalogue/test_blind_controls.py checks it.

tasks:
  index:
    title: Building the index
    about: Build the index of the whole repo, or bring it up to date.
  find-symbol:
    title: Finding the file that declares a name
    about: Name the file that declares a symbol.
    min_precision: 0.1
    max_rank: 3
  references:
    title: Finding the files that use a name
    about: Name the other files that use a symbol, given its name and the file that declares it.
    accept: [exact, extra, partial]
    min_precision: 0.5
    min_recall: 0.5
  go-to-definition:
    title: Finding where something is defined
    about: Given a use of a name, by its position and as it is written, name the line that declares what it refers to.
    accept: [exact]
    score: f1
  find-uses:
    title: Finding every use of something
    about: Given a declaration, by its position and its qualified name, name each line that uses it.
    accept: [exact, extra, partial]
    min_precision: 0.75
    min_recall: 0.75
    score: f1
  find-callers:
    title: Finding who calls a function
    about: Given a function, by its position and its qualified name, name a line in each function that calls it.
    accept: [exact, extra, partial]
    min_precision: 0.75
    min_recall: 0.75
    score: f1
  file-overview:
    title: Outlining a file
    about: List what a file declares.
    accept: [exact, partial]
    min_recall: 0.8
  grep-name:
    title: Listing every line that holds a name
    about: Print every line that holds a symbol's name. The declaring file must be there, among any number of others.
  list-symbols:
    title: Listing a repo's symbols
    about: Parse the whole repo in a new process, and print every symbol with its file. This is not a lookup.
  caller-index:
    title: Mapping all calls in a repo
    about: Work out the callers of every function in the repo, on a scan that is already in memory.
  search-text:
    title: Searching for exact text
    about: Name every file that holds a literal string, in the same letter case.
    scan: {input: query, decoys: true}
    min_precision: 0.1
  search-ranked:
    title: Searching by a name, best first
    about: Given only a symbol's name as search words, list ten results, best first. The declaring file should lead.
    min_precision: 0.1
    max_rank: 3
  find-by-description:
    title: Finding code from a description
    about: Given a description in plain words, list ten pieces of code, best first. One of the first five must be meant.
    overlap: true
    accept: [exact, extra, partial]
    max_extra_lines: 100
    max_rank: 5
    score: ndcg@10
  find-changed:
    title: Keeping up with edits
    about: Name the file that declares a name, just after the repo has changed. The file that used to must not be named.
    asked_as: [find-symbol, search-text, find-by-description]
    min_precision: 0.1
    max_rank: 3
  make-git-repo:
    about: Give the repo copy a git commit, for a tool that needs one. A real repo has one, so it costs nothing.
    setup_cost: false
  search-engine:
    title: Searching, by the tool's own clock
    about: Time a search inside the tool, by the tool's own clock. The reply holds no answer to check.
  scip-index:
    about: Write a compiler's index of the repo, from which answer keys are made.
