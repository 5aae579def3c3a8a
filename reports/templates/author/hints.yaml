# How `bench-run add` guesses which of a server's tools does which shipped task.
# Names are compared in snake case. In each list of `tools`, an earlier pattern is a better sign.
# Each of `inputs` must fit a parameter, unless it is optional; the first pattern that fits wins.
# With `vague_unless`, the last of `tools` counts only if the tool's description matches.

# `check` calls what is proposed, so nothing that sounds like a change or a fetch is.
never: (^|_)(delete|remove|replace|insert|rename|edit|write|create|apply|execute|exec|shell|run|clear|invalidate|install|clone|embed)(_|$)

# Filled in wherever a tool has such a parameter.
always:
  - parameters: ['^(repo|repository|project|workspace|root|folder|codebase)(_(root|path|dir|directory))?$', '^(cwd|directory)$']
    value: "{{ repo.dir }}"

tasks:
  index:
    tools: ['(^|_)(re)?index_(folder|directory|dir|project|codebase|workspace)$', '(^|_)build(_|$)', '(^|_)(re)?index(_repo(sitory)?)?$']
    unless: status|stats|info|health|list|get|wiki
    inputs:
      - {parameters: ['^(path|dir)$'], value: "{{ repo.dir }}", optional: true}
  find-symbol:
    tools: ['(find|search|lookup|locate)_(symbol|definition|declaration)s?(_|$)', 'symbols?_(search|lookup)', 'definition',
            '(get|find|search)_(node|symbol)s?(_|$)', '(^|_)(where|lookup)$', '(^|_)(find|search)$']
    unless: referenc|caller|usage|source|overview
    vague_unless: symbol|definition|declaration
    inputs:
      - {parameters: &symbol ['^symbol(_name)?$', '^name(_path)?(_pattern)?$', '^(identifier|label|target)$', '^(query|q|pattern)$'], value: "{{ case.symbol }}"}
  references:
    tools: ['(find|get)_referenc', 'referenc|usages', 'callers', 'neighbou?rs']
    inputs:
      - {parameters: *symbol, value: "{{ case.symbol }}"}
      - {parameters: &file ['^(relative_|file_)path$', '^file(name|path)?$', '^path$'], value: "{{ case.file }}", optional: true}
  file-overview:
    tools: ['file_(outline|overview|symbols|summary|structure)', '(symbols|document)_(overview|symbols)', 'outline', '(^|_)(brief|skeleton)$']
    unless: repo|project|architecture
    inputs:
      - {parameters: *file, value: "{{ case.file }}"}
  search-text:
    tools: ['search_(text|code|content|for_pattern)|(text|code)_search', 'grep', '(^|_)(search|find)$']
    unless: semantic|symbol
    inputs:
      - {parameters: ['^(query|q|text)$', 'pattern$', '^(regex|search|term)$'], value: "{{ case.query }}"}
