# yaml-language-server: $schema=../../../schemas/spec.schema.json
# The questions whose real replies are stored beside this file. docs/backends.md says how to record them anew.
include: [builtin:scenarios.yaml]

repos:
  shop: {source: {path: shop}, language: typescript}

scenarios:
  declared:
    setup: [index, start]
    measure: [find-symbol, references, file-overview, grep-name]
    warmup: 0
    runs: 1
    cases:
      - id: plain
        symbol: priceWithTax
        file: src/prices.ts
        expect:
          files: [src/prices.ts]
          tasks:
            references: {files: [src/basket.ts], optional: [src/prices.ts]}
            file-overview: {contains: [priceWithTax, roundToCent]}
      - id: used-in-odd-path
        symbol: basketTotal
        file: src/basket.ts
        expect:
          files: [src/basket.ts]
          tasks:
            references: {files: ["src/app/(till)/[id]/page.tsx"], optional: [src/basket.ts]}
            file-overview: {contains: [Basket, basketTotal]}
      - id: declared-in-odd-path
        symbol: ReceiptPage
        file: src/app/(till)/[id]/page.tsx
        expect:
          files: ["src/app/(till)/[id]/page.tsx"]
          tasks:
            references: {files: [], optional: ["src/app/(till)/[id]/page.tsx"]}
            file-overview: {contains: [ReceiptPage]}
  absent:
    setup: [index, start]
    measure: [find-symbol, grep-name]
    warmup: 0
    runs: 1
    cases:
      - {id: absent, symbol: RefundPolicy, expect: {files: []}}

matrix:
  - scenarios: [declared, absent]
    repos: [shop]
    backends: [ctags, graphify, graphify-contains, graphify-0.9.26, serena, serena-body, serena-1.6.1, codeindex,
               codeindex-concise, codeindex-body, codeindex-engine, grep-lines]
