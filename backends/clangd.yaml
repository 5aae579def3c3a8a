# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  clangd:
    about: LLVM's language server for C and C++.
    languages: [c, cpp]
    install: {conda: [clang-tools=22.1]}
    version: {run: [clangd, --version], match: 'clangd version ([\d.]+)'}
    caveat: A repo without compile_commands.json gets one with no flags but its folders of headers.
    files:
      # It indexes only the files that a compilation database lists.
      database.py: |
        import json, os, pathlib
        files = sorted(pathlib.Path().rglob("*.*"))
        flags = sorted({f"-I{folder}" for file in files if file.suffix in (".h", ".hpp") for folder in file.parents})
        sources = [str(file) for file in files if file.suffix in (".c", ".cc", ".cpp", ".cxx")]
        print(json.dumps([{"directory": os.getcwd(), "file": file, "arguments": ["clang", *flags, file]} for file in sources]))
    server:
      speaks: lsp
      run:
        - sh
        - -c
        - |
          test -e compile_commands.json || "$0" -I "$HOME/database.py" > compile_commands.json
          exec clangd --background-index-priority=normal --limit-references=0 --clang-tidy=false --log=error
        - "{{ python }}"
      ready: {notification: $/progress, match: '(?=.*backgroundIndexProgress).*"kind": "end"'}
    tasks:
      go-to-definition:
        call: textDocument/definition
        at: &at {file: "{{ case.file }}", line: "{{ case.line }}", column: "{{ case.column }}"}
      find-uses:
        call: textDocument/references
        at: *at
      find-callers:
        first: [{call: textDocument/prepareCallHierarchy, at: *at, pick: {select: "@"}}]
        call: callHierarchy/incomingCalls
        args: {item: "{{ picked }}"}
      find-symbol:
        call: workspace/symbol
        args: {query: "{{ case.symbol }}"}
      references:
        first:
          - call: textDocument/documentSymbol
            at: &file {file: "{{ case.file }}"}
            pick: {select: "[@, [].children[]][]", when: 'picked.name == case.symbol'}
        call: textDocument/references
        at: *file
        args: {position: "{{ picked.selectionRange.start }}"}
      file-overview:
        call: textDocument/documentSymbol
        at: *file
        reply: {drop: ['^{{ case.file | regex_escape }}:']} # The server does not repeat the path.
