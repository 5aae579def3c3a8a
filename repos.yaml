# yaml-language-server: $schema=schemas/spec.schema.json
# The corpora, each pinned to a commit or a checksum.

repos:
  flask-release:
    about: The source release of Flask 3.1.2, which needs no git host.
    source:
      pypi: flask==3.1.2
      sha256: bf656c15c80190ed628ad08cdfd3aaa35beb087855e2f494910aa3774cc4fd87
    language: python
