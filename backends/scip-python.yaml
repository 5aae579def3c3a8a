# yaml-language-server: $schema=../schemas/spec.schema.json
# An indexer: it makes answer keys, and is never measured.
include: [../tasks.yaml]

backends:
  scip-python:
    about: Pyright's view of the repo, as a SCIP index. The repo's dependencies are not installed.
    languages: [python]
    engine: pyright
    install: {npm: ["@sourcegraph/scip-python@0.6.6"]}
    version: {run: [scip-python, --version]}
    # Or it would ask pip for the machine's packages.
    files: {packages.json: "[]"}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: ["{{ python }}", "{{ here }}/adapters/python_key.py", "{{ programs['scip-python'] }}",
              index, --project-name, repo, --project-version, "0",
              --environment, "{{ home }}/packages.json", --output, "{{ home }}/index.scip"]
