# yaml-language-server: $schema=../../schemas/cases.schema.json
# Bugs that Flask has fixed. The reports, kinds and difficulties are model-written. `fix` is the merge commit: its
# first parent is the case's repo, and `files` are those that it changed under src/.
- id: redirect-session
  repo: flask-5797
  fix: 24824ff666e096c4c07d0b75a889088571afe4a6
  kind: request-lifetime
  difficulty: easy
  report: >-
    Inside a `with client:` block, I request a view that stores a value in the session and redirects to a second
    view, which stores another. With follow_redirects=True, the session that I inspect afterwards is the one from
    the first request, so the second value is missing. In a browser both values are there.
  expect: {files: [src/flask/testing.py]}

- id: rotated-key
  repo: flask-4grg
  fix: 73d6504063bfa00666a92b07a28aaf906c532f09
  kind: configuration
  difficulty: easy
  report: >-
    We rotated our secret key and listed the old one as a fallback. New cookies are still signed with the old key:
    once we remove the fallback, everyone is logged out, even those who logged in after the rotation.
  expect: {files: [src/flask/sessions.py]}

- id: async-streaming
  repo: flask-5799
  fix: 38b4c1e19b50494cfcdc9332899e09b7fed34979
  kind: request-lifetime
  difficulty: medium
  report: >-
    A view returns a streamed response whose generator reads the request, wrapped in the way that the documentation
    advises. It works until the view is declared with `async def`. Then the response ends in a ValueError, which
    says that a token was created in a different Context.
  expect: {files: [src/flask/helpers.py]}

- id: automatic-options
  repo: flask-5917
  fix: 12e95c93b488725f80753f34b2e0d24838ca4646
  kind: configuration
  difficulty: medium
  report: >-
    Our configuration turns off automatic replies to OPTIONS requests. One route should still have them, so it turns
    them on for itself, but an OPTIONS request to it gets 405. The opposite works: with the replies on for the whole
    application, one route can turn them off.
  expect: {files: [src/flask/sansio/app.py]}

- id: skipped-cleanup
  repo: flask-5928
  fix: c34d6e81fd8e405e6d4178bf24b364918811ef17
  kind: request-lifetime
  difficulty: hard
  report: >-
    We register several functions to clean up after each request. When one of them raises, those after it never run,
    the signals are not sent and the request is not closed, so we leak connections. Every step of the clean-up
    should run, and the errors should be raised together at the end.
  expect:
    files: [src/flask/app.py, src/flask/ctx.py]
    # The fix put a new class here, which could have gone anywhere.
    optional: [src/flask/helpers.py]

- id: missing-vary
  repo: flask-68rp
  fix: 089cb86dd22bff589a4eafb7ab8e42dc357623b4
  kind: request-lifetime
  difficulty: hard
  report: >-
    A page depends on `"user" in session`, but its response has no `Vary: Cookie` header, so a proxy served one
    user's page to another. Reading a value does add the header. Any use of the session during a request should add
    it, whatever class holds the session's data; a request that does not use it, even one that renders a template,
    should not.
  expect:
    files: [src/flask/app.py, src/flask/ctx.py, src/flask/sessions.py, src/flask/templating.py]
