# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  cscope:
    about: cscope cross-references C by a loose parser, which also reads C++ and Java. Neither conda-forge, PyPI nor npm has it, so the user supplies it.
    languages: [c, cpp, java]
    version: {run: [sh, -c, '"$0" -V 2>&1', "{{ programs.cscope }}"], match: 'version ([\d.]+)'}
    artifacts: [cscope.out, cscope.in.out, cscope.po.out]
    each_task:
      except: [index]
      reply: {locations: {pattern: '^(?P<path>.+?) \S+ (?P<line>\d+) '}}
    tasks:
      index:
        # Its own -R finds no Java files.
        run:
          - sh
          - -c
          - find . -type f | grep -E '\.(c|h|cc|cpp|cxx|hh|hpp|hxx|java)$' | sort | sed 's/.*/"&"/' | "$0" -b -q -k -i -
          - "{{ programs.cscope }}"
      find-symbol: &cscope-declarations
        run: [cscope, -d, -q, -L, "-1{{ case.symbol }}"]
        caveat: Matches by name. In Java it misses many methods, and takes imports, `throws`, `extends` and some assignments for declarations.
      go-to-definition: *cscope-declarations
      references: &cscope-uses
        run: [cscope, -d, -q, -L, "-0{{ case.symbol }}"]
        caveat: Matches by name, outside comments and strings.
      find-uses: *cscope-uses
      find-callers:
        run: [cscope, -d, -q, -L, "{{ '-0' if repo.language == 'java' else '-3' }}{{ case.symbol }}"]
        caveat: Matches calls by name. In Java it loses track of many methods and so of their calls, and is asked for every use.
      file-overview:
        na: It has no query for what a file declares.
      search-text:
        na: Its text search reads only the source files that it has indexed.

  cscope-updating:
    extends: cscope
    about: cscope without `-d`, so that each query first brings its index up to date with the files that it lists.
    artifacts: [cscope.files, cscope.out, cscope.in.out, cscope.po.out]
    tasks:
      index:
        run:
          - sh
          - -c
          - find . -type f | grep -E '\.(c|h|cc|cpp|cxx|hh|hpp|hxx|java)$' | sort | sed 's/.*/"&"/' > cscope.files && "$0" -b -q -k
          - "{{ programs.cscope }}"
      find-symbol: &updated-declarations {run: [cscope, -k, -q, -L, "-1{{ case.symbol }}"]}
      go-to-definition: *updated-declarations
      references: &updated-uses {run: [cscope, -k, -q, -L, "-0{{ case.symbol }}"]}
      find-uses: *updated-uses
      find-callers: {run: [cscope, -k, -q, -L, "{{ '-0' if repo.language == 'java' else '-3' }}{{ case.symbol }}"]}
