# yaml-language-server: $schema=../../schemas/cases.schema.json
- id: Flask-in-a-test
  repo: flask
  symbol: Flask
  file: tests/test_config.py
  # Three of the many files that use the class in src/flask/app.py.
  expect: {files: [src/flask/cli.py, src/flask/ctx.py, src/flask/testing.py]}
- id: Route-of-the-index-page
  repo: create-t3-turbo
  symbol: Route
  file: apps/tanstack-start/src/routes/index.tsx
  expect:
    files: [apps/tanstack-start/src/routeTree.gen.ts]
    optional: [apps/tanstack-start/src/routes/index.tsx]
