# yaml-language-server: $schema=../schemas/spec.schema.json
# An indexer: it makes answer keys, and is never measured.
include: [../tasks.yaml]

backends:
  javac:
    about: >
      The Java compiler's view of the repo, as a SCIP index, through a small adapter. The repo's dependencies are
      not fetched, and its build is not run.
    languages: [java]
    engine: javac
    install: {conda: [openjdk=25]}
    version: {run: [javac, --version], match: 'javac (\S+)'}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: [java, -Xss16m, "{{ here }}/adapters/JavaKey.java", "{{ home }}/index.scip"]
