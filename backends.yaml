# yaml-language-server: $schema=schemas/spec.schema.json
# The catalogue: how each tool is installed, started and asked. docs/backends.md gives the reasons.
# In these files, {{ here }} is the folder that holds this one and adapters/.
include:
  - backends/ast-grep.yaml
  - backends/blind.yaml
  - backends/chunks.yaml
  - backends/clangd.yaml
  - backends/code-context.yaml
  - backends/code-index-mcp.yaml
  - backends/code-review-graph.yaml
  - backends/codedb.yaml
  - backends/codegraph-colby.yaml
  - backends/codegraph-optave.yaml
  - backends/codeindex.yaml
  - backends/cscope.yaml
  - backends/ctags.yaml
  - backends/fts5.yaml
  - backends/git-grep.yaml
  - backends/global.yaml
  - backends/go-types.yaml
  - backends/gopls.yaml
  - backends/graphify.yaml
  - backends/javac.yaml
  - backends/jdtls.yaml
  - backends/jedi-language-server.yaml
  - backends/lean-ctx.yaml
  - backends/probe.yaml
  - backends/pyrefly.yaml
  - backends/pyright.yaml
  - backends/ripgrep.yaml
  - backends/rust-analyzer.yaml
  - backends/scip-python.yaml
  - backends/scip-rust.yaml
  - backends/scip-typescript.yaml
  - backends/semble.yaml
  - backends/serena.yaml
  - backends/ty.yaml
  - backends/typescript-language-server.yaml
