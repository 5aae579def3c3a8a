# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  git-grep:
    about: The baseline that every checkout has. It reads the repo anew for every question.
    version: {run: [git, --version], match: 'git version ([\d.]+)'}
    env: {GIT_CONFIG_NOSYSTEM: "1"}
    tasks:
      index:
        na: It keeps no index.
      go-to-definition: &no-names
        na: Its patterns would be those of ripgrep, which stands for text search here.
      find-uses: *no-names
      find-callers: *no-names
      search-text:
        run: [git, grep, --no-index, -I, --files-with-matches, --fixed-strings, -e, "{{ case.query }}"]
        ok_exit: [0, 1]
        traits: {case: sensitive, match: substring, cap: none, skips: binary files}
        caveat: It walks the folder (--no-index), since the repo copy has no .git that lists the files.
