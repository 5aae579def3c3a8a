# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  codegraph-optave:
    about: "@optave/codegraph parses the repo into a SQLite graph, and serves it over MCP. Installing it needs a C++ compiler."
    caveat: >
      Release 3.11.2 does not resolve Python's imports: on Flask it ties relative ones to __init__.py and drops the
      others, so it misses most calls between folders. Later releases were not tried.
    install: {npm: ["@optave/codegraph@3.11.2"], conda: [nodejs=22.22.3], scripts: true}
    version: {run: [codegraph, --version]}
    env: {NO_UPDATE_CHECK: "1"}
    artifacts: [.codegraph/graph.db]
    server:
      run: [codegraph, mcp]
    tasks:
      index:
        run: [codegraph, build, --engine, native, .]
      find-symbol:
        call: where
        args: {target: "{{ case.symbol }}"}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"uses": \[\n[\s\S]*?^ {6}\]']}
        traits: {case: insensitive, cap: 50 symbols}
        caveat: Matches any part of a name. The reply also lists each match's uses, which count as tokens but are not graded.
      references:
        call: query
        args: {name: "{{ case.symbol }}", file: "{{ case.file }}", depth: 1, limit: 100}
        capped_if: '"hasMore": true'
        reply: {ignore: ['^ {6}"callees": \[\n[\s\S]*?^ {6}\]', '^ {6}"file": .*']}
        caveat: Lists only the calls that it can resolve. The reply also lists what the symbol calls, which counts as tokens but is not graded.
      go-to-definition:
        call: where
        args:
          target: '{{ case.qualified | replace("::", ".") if case.qualified[:2].istitle() and case.qualified[:4] != "Self" else case.symbol }}'
          limit: 1000
        reply:
          # Longer names that hold this one, and what is no declaration of its own.
          ignore:
            - '^ {6}"name": "(?!(.*\.)?{{ case.symbol | regex_escape }}").*(\n {6}.*)*'
            - '^ {6}"kind": "(parameter|property)",(\n {6}.*)*'
          locations: {pattern: '^ {6}"file": "(?P<path>.+)",\n {6}"line": (?P<line>\d+)'}
        caveat: Matches any part of a name, and cannot be told where it is used. Only whole matches are graded; all count as tokens.
      find-uses:
        call: query
        # It knows a method by its innermost type.
        args: &declared {name: '{{ case.qualified.split(".")[-2:] | join(".") }}', file: "{{ case.file }}", depth: 1, limit: 100}
        reply:
          lines: false
          ignore: &other-symbols
            - '^ {6}"name": "(?!{{ case.qualified.split(".")[-2:] | join(".") | regex_escape }}").*(\n {6}.*)*'
            - '^ {6}"callees": \[\n[\s\S]*?^ {6}\]'
          locations: &callers {pattern: '^ {10}"file": "(?P<path>.+)",\n {10}"line": (?P<line>\d+)'}
        caveat: Gives the line of each function that uses the name, not that of the use.
      find-callers:
        call: query
        args: *declared
        reply: {ignore: *other-symbols, locations: *callers}
        caveat: Matches any part of a name in the file. Only the callers of whole matches are graded; all of it counts as tokens.
      file-overview:
        call: brief
        args: {file: "{{ case.file }}"}
      search-text:
        na: It has no text search.

  codegraph-optave-watch:
    extends: codegraph-optave
    about: "@optave/codegraph with `codegraph watch` beside its server, which waits 0.3 s after a change."
    server:
      run:
        - sh
        - -c
        - |
          codegraph watch --engine native . > "$HOME/watch.log" 2>&1 &
          until grep -qs Watching "$HOME/watch.log"; do kill -0 $! && sleep 0.05 || { cat "$HOME/watch.log" >&2; exit 1; }; done
          exec codegraph mcp

  codegraph-optave-minilm:
    extends: codegraph-optave
    about: "@optave/codegraph with embeddings of its symbols, by the smallest model that it offers, for its hybrid search."
    caveat: null
    # The tool is a part here, so that its build is shared, and no script of the embedding library runs.
    parts:
      codegraph:
        install: {npm: ["@optave/codegraph@3.11.2"], conda: [nodejs=22.22.3], scripts: true}
    install:
      npm: ["@huggingface/transformers@4.3.2"]
      conda: null
      scripts: false
      model: {name: Xenova/all-MiniLM-L6-v2, files: [onnx/model_quantized.onnx, "*.json"], default: Xenova/nomic-embed-text-v1}
    env: {NODE_OPTIONS: '--require "{{ home }}/offline.cjs"', ORT_DISABLE_TELEMETRY: "1"}
    files:
      # Left alone, it would install the library and download the model during its first build.
      offline.cjs: |
        const library = "@huggingface/transformers";
        const url = require("node:url").pathToFileURL(__dirname + "/library.mjs").href;
        require("node:module").registerHooks({
          resolve: (name, context, next) => (name === library ? {url, shortCircuit: true} : next(name, context)),
        });
      library.mjs: |
        import {env, pipeline} from {{ (install.npm ~ "/node_modules/@huggingface/transformers/dist/transformers.node.mjs") | tojson }};
        Object.assign(env, {allowRemoteModels: false, localModelPath: {{ (install.model ~ "/../..") | tojson }}});
        export {pipeline};
    tasks:
      index:
        run: [sh, -c, "codegraph build --engine native . && codegraph embed --model minilm ."]
      find-by-description:
        call: semantic_search
        args: {query: "{{ case.query }}", limit: 10}
        reply: {locations: {select: "results[].{path: file, line: line, end: endLine}"}}
        traits: {match: BM25 and embeddings of symbols, cap: 10 symbols}
