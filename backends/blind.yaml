# yaml-language-server: $schema=../schemas/spec.schema.json
# Controls that look nothing up. What one of them gets right, the task gave away. See docs/methodology.md.
include: [../tasks.yaml]

backends:
  blind-nothing:
    about: Builds nothing, and prints nothing.
    blind: true
    vars: {reply: nothing, most: "0"}
    version: {run: ["{{ python }}", -I, -S, "{{ here }}/adapters/blind.py", --version]}
    # Each task passes on what an honest tool is told, and no more.
    tasks:
      index: &builds-nothing
        run: ["true"]
      caller-index: *builds-nothing
      list-symbols:
        run: ["{{ python }}", -I, -S, &adapter "{{ here }}/adapters/blind.py", &reply "{{ vars.reply }}", &most "--most={{ vars.most }}"]
      find-symbol: &given-a-name
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, &name "--words={{ case.symbol }}"]
      grep-name: *given-a-name
      search-ranked: *given-a-name
      search-text:
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, "--words={{ case.query }}"]
      find-by-description:
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, --ranges, "--words={{ case.query }}"]
      file-overview:
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, &file "--file={{ case.file }}"]
      references:
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, *name, *file]
      go-to-definition: &given-a-position
        run: ["{{ python }}", -I, -S, *adapter, *reply, *most, *name, *file, "--line={{ case.line }}"]
      find-uses: *given-a-position
      find-callers: *given-a-position

  blind-biggest-1:
    extends: blind-nothing
    about: Names the biggest source file.
    vars: {reply: biggest, most: "1"}
    # Scored by file where a case expects lines, which is its best chance. Where a task allows no
    # whole files, its best chance is a range.
    each_task: {reply: {lines: false}, except: [find-by-description]}
  blind-biggest-3:
    extends: blind-biggest-1
    about: Names the three biggest source files.
    vars: {reply: biggest, most: "3"}
  blind-biggest-10:
    extends: blind-biggest-1
    about: Names the ten biggest source files.
    vars: {reply: biggest, most: "10"}
  blind-most-imported:
    extends: blind-biggest-1
    about: Names the three source files whose names are in the most import lines.
    vars: {reply: most-imported, most: "3"}
  blind-newest:
    extends: blind-biggest-1
    about: Builds nothing, and names the file that changed last.
    vars: {reply: newest, most: "1"}
  blind-every-file:
    extends: blind-biggest-1
    about: Names every file.
    vars: {reply: every-file, most: "0"}
  blind-every-line:
    extends: blind-nothing
    about: Prints every line of every source file, with its path and number.
    vars: {reply: every-line}
  blind-echo:
    extends: blind-nothing
    about: Repeats the question.
    vars: {reply: echo}
  blind-own-lines:
    extends: blind-nothing
    about: Prints every line of the file that the question gives, with its path and number.
    vars: {reply: own-lines}
  blind-own-file:
    extends: blind-biggest-1
    about: Names the file that the question gives.
    vars: {reply: own-file}
  blind-own-folder:
    extends: blind-biggest-1
    about: Names the source files beside the one that the question gives.
    vars: {reply: own-folder, most: "0"}
