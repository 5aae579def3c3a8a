# yaml-language-server: $schema=../../../schemas/spec.schema.json
# Run with `--repo shop`. recorded.jsonl holds the text blocks of each reply from such a run.
include: ["builtin:spec/search.yaml"]

repos:
  shop: {source: {path: shop}}

scenarios:
  shop-text:
    setup: [make-git-repo, index, start]
    measure: [search-text]
    cases:
      - {id: lines-name-other-files, query: unit_price}
      - {id: query-is-a-path, query: shop/till.py}
      - {id: absent-query-is-a-path, query: docs/faq.md}
      - {id: letter-case, query: Basket}
      - {id: hidden-file, query: grand_total}
      - {id: part-of-a-word, query: heapes}
      - {id: regex-characters, query: "TABLE[item]"}
      - {id: like-a-flag, query: --dry-run}
      - {id: many-lines, query: shelf}
    warmup: 0
    runs: 1
  shop-symbols:
    setup: [make-git-repo, index, start]
    measure: [find-symbol, references, file-overview, search-ranked]
    cases:
      - id: function
        symbol: unit_price
        qualified: unit_price
        file: shop/prices.py
        expect:
          files: [shop/prices.py]
          tasks:
            references: {files: [shop/basket.py], optional: [shop/prices.py]}
            file-overview: {contains: [unit_price, cheapest]}
      - id: method
        symbol: grand_total
        qualified: Basket.grand_total
        file: shop/basket.py
        expect:
          files: [shop/basket.py]
          tasks:
            references: {files: [shop/till.py], optional: [shop/basket.py]}
            file-overview: {contains: [Basket]}
      - id: absent
        symbol: zqnowhere
        qualified: zqnowhere
        file: shop/till.py
        expect: {files: [], tasks: {file-overview: {contains: [ring_up]}}}
    warmup: 0
    runs: 1
  shop-definitions:
    setup: [make-git-repo, index, start]
    measure: [go-to-definition]
    cases:
      - {id: shared, file: shop/parcel.py, line: 10, column: 21, symbol: weigh, qualified: self.weigh,
         expect: {locations: ["shop/parcel.py:5"]}}
      - {id: unique, file: shop/parcel.py, line: 10, column: 31, symbol: tare, qualified: tare,
         expect: {locations: ["shop/scales.py:6"]}}
    warmup: 0
    runs: 1
  shop-uses:
    setup: [make-git-repo, index, start]
    measure: [find-uses, find-callers]
    cases:
      - id: shared
        file: shop/parcel.py
        line: 5
        column: 9
        symbol: weigh
        qualified: Parcel.weigh
        expect:
          tasks:
            find-uses: {locations: ["shop/parcel.py:10"], optional: ["shop/parcel.py:5"]}
            find-callers: {locations: ["shop/parcel.py:8-10"], optional: ["shop/parcel.py:5"]}
    warmup: 0
    runs: 1
  shop-edit:
    about: The second call repeats the first, after an edit that only a real search can see.
    setup: [start]
    before_each: [touch]
    measure: [{task: search-text, with: {query: BenchRunTouch}}]
    warmup: 0
    runs: 2

matrix:
  - scenarios: [shop-text]
    repos: [shop]
    backends:
      [fts5-trigram, fts5-unicode61, fts5-trigram-cli, fts5-unicode61-cli, lean-ctx, lean-ctx-cli, lean-ctx-cli-cached,
       codedb, codedb-cli, codedb-paths, ripgrep, git-grep, code-index-mcp]
  - scenarios: [shop-symbols]
    repos: [shop]
    backends:
      [fts5-unicode61, lean-ctx, codedb, codegraph-colby, codegraph-optave, ast-grep, ripgrep, code-review-graph, code-index-mcp]
  - scenarios: [shop-definitions, shop-uses]
    repos: [shop]
    backends: [lean-ctx, codedb, codegraph-colby, codegraph-optave, ast-grep, ripgrep, code-review-graph, code-index-mcp]
  - scenarios: [shop-edit]
    repos: [shop]
    backends: [lean-ctx, lean-ctx-cli, lean-ctx-cached, lean-ctx-cli-cached]
