# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  bm25-chunks:
    about: A baseline. BM25 over tree-sitter chunks, with names split into words, through the adapter in adapters/chunks.py.
    languages: [c, cpp, csharp, go, java, javascript, python, ruby, rust, typescript]
    # One list for both baselines, so that they share an environment.
    install:
      pypi: [bm25s==0.3.17, mcp==2.4.1, onnxruntime==1.32.0, tokenizers==0.23.3, tree-sitter==0.26.1,
             tree-sitter-c==0.24.2, tree-sitter-c-sharp==0.25.0, tree-sitter-cpp==0.23.4, tree-sitter-go==0.25.0,
             tree-sitter-java==0.23.5, tree-sitter-javascript==0.25.0, tree-sitter-python==0.25.0, tree-sitter-ruby==0.23.1,
             tree-sitter-rust==0.24.2, tree-sitter-typescript==0.23.2]
    vars: {limit: 10, chunk_lines: 30}
    version: {run: [python, -I, &adapter "{{ here }}/adapters/chunks.py", --version]}
    artifacts: [&index "{{ home }}/index"]
    server:
      run: [python, -I, *adapter, serve, *index]
    tasks:
      index:
        run: [python, -I, *adapter, index, *index, &lines "--lines={{ vars.chunk_lines }}"]
      find-by-description:
        call: search
        args: {query: "{{ case.query }}", limit: "{{ vars.limit | int }}"}
        reply: {locations: {pattern: '^--> (?P<path>.+):(?P<line>\d+)-(?P<end>\d+)$'}}
        traits: {match: BM25 over chunks, skips: "files over 1 MB, and all but source code"}
      # It fills its list whatever it is asked, so a longer one would name the changed file by chance.
      find-changed:
        call: search
        args: {query: "{{ case.query }}", limit: 1}
        reply: {locations: {pattern: '^--> (?P<path>.+):(?P<line>\d+)-(?P<end>\d+)$'}}

  minilm-chunks:
    extends: bm25-chunks
    about: A baseline. The same chunks, ranked by their all-MiniLM-L6-v2 embeddings, which ONNX Runtime works out on the CPU.
    install:
      model: {name: "{{ vars.model }}", files: [onnx/model.onnx, tokenizer.json], default: &minilm Xenova/all-MiniLM-L6-v2}
    vars: {model: *minilm}
    env: {ORT_DISABLE_TELEMETRY: "1"}
    server:
      run: [python, -I, *adapter, serve, *index, &model "--model={{ install.model }}"]
    tasks:
      index:
        run: [python, -I, *adapter, index, *index, *lines, *model]
      find-by-description:
        traits: {match: embeddings of chunks}
