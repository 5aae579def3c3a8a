# yaml-language-server: $schema=../schemas/spec.schema.json
# The layout of spec/freshness.yaml.
reports:
  - title: "Freshness: every tool"
    text: >-
      After each change the tool is asked at once where a name is declared, and again until it is right. The time
      runs from the change to the first right answer, and leaves out the changes that a tool never followed. A dead
      path is a file that an answer named after it had gone.
    table:
      where: &unasked {scenario: freshness}
      rows: [backend]
      values: &figures
        - {metric: answered, label: changes followed}
        - {metric: stale}
        - {metric: ready_ms, label: median time until right}
        - {metric: ready_ms, statistic: max, label: longest}
        - {metric: dead_paths, label: dead paths per change}

  - title: "Freshness: time until the answer is right, by change"
    text: >-
      An edit adds a function to a file. The other three take a declaration away from its file: by deleting the
      file, by renaming it, or by a switch to a commit that has the declaration elsewhere.
    table:
      where: *unasked
      each: [repo]
      rows: [backend]
      columns: [case]
      values: [{metric: ready_ms}]

  - title: "Freshness: with the build command run after each change"
    text: For tools that have no watcher. The time includes the command. ripgrep has none to run.
    table:
      where: {scenario: freshness-with-update}
      rows: [backend]
      values: *figures
