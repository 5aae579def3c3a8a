# yaml-language-server: $schema=../../schemas/cases.schema.json
# The five Next.js fixes in the token benchmark of optave/ops-codegraph-tool, which is the source of the ids,
# difficulties, commits and files. The reports and kinds are model-written.
- id: csrf-case-insensitive
  repo: next.js-89127
  kind: server
  difficulty: easy
  report: >-
    Our configuration lets Server Actions be called from `*.example.com`. A call whose origin is `shop.EXAMPLE.com`
    is rejected as a forged request, though letter case means nothing in a host name.
  expect: {files: [packages/next/src/server/app-render/csrf-protection.ts]}

- id: ready-in-time
  repo: next.js-88589
  kind: diagnostics
  difficulty: medium
  report: >-
    The production server comes up within a second, yet it announces that it was ready in some 29 million minutes.
    That is about the time since 1970. It should print how long it really took.
  expect:
    files: [packages/next/src/cli/next-start.ts, packages/next/src/server/lib/start-server.ts]

- id: aggregate-error-inspect
  repo: next.js-88999
  kind: diagnostics
  difficulty: medium
  report: >-
    When server code logs an AggregateError, the terminal shows its message and stack but none of the errors inside
    it. Plain Node.js lists them. Long chains of causes are also cut off at another depth than in plain Node.js.
  expect: {files: [packages/next/src/server/patch-error-inspect.ts]}

- id: otel-propagation
  repo: next.js-90181
  kind: diagnostics
  difficulty: hard
  report: >-
    Our host calls each built route's handler itself, without the usual server around it. There, OpenTelemetry spans
    do not join the trace that the caller's headers name. It happens for pages and route handlers of the App Router,
    and for API routes of the Pages Router. When the headers name no trace, the span that was already active is lost
    as a parent too. Traces should connect both with and without the usual server.
  expect:
    files:
      - packages/next/src/build/templates/app-page.ts
      - packages/next/src/build/templates/app-route.ts
      - packages/next/src/build/templates/pages-api.ts
      - packages/next/src/server/lib/router-utils/router-server-context.ts
      - packages/next/src/server/lib/trace/tracer.ts
      - packages/next/src/server/next-server.ts

- id: static-rsc-payloads
  repo: next.js-89202
  kind: build
  difficulty: hard
  report: >-
    With Cache Components on, we are billed for a function call when a user follows a link to a page that is wholly
    static, if the link was not prefetched. The build writes that page's RSC data only in pieces for prefetching, so
    the request for the whole finds nothing stored. Such a page should get a complete payload at build time, which
    deployment adapters and the server's cache then serve.
  expect:
    files:
      - packages/next/src/build/adapter/build-complete.ts
      - packages/next/src/build/index.ts
      - packages/next/src/build/templates/app-page.ts
      - packages/next/src/export/index.ts
      - packages/next/src/export/routes/app-page.ts
      - packages/next/src/export/types.ts
      - packages/next/src/server/lib/incremental-cache/file-system-cache.ts
