# yaml-language-server: $schema=schemas/spec.schema.json
# The corpora, each pinned to a commit or a checksum.

repos:
  flask-release:
    about: The source release of Flask 3.1.2, which needs no git host.
    source:
      pypi: flask==3.1.2
      sha256: bf656c15c80190ed628ad08cdfd3aaa35beb087855e2f494910aa3774cc4fd87
    language: python
    family: flask

  flask-history:
    about: Flask 3.1.2 from git, with the commits that led to it.
    source:
      git: https://github.com/pallets/flask
      commit: 2c1b30d0503cfb064f1cb252e6614a06915a362a
    language: python
    family: flask

  ripgrep:
    about: A Rust workspace of several crates.
    source:
      git: https://github.com/BurntSushi/ripgrep
      commit: 59e318f5ace48db54f37bb67c152535bc17fa153
    language: rust

  gin:
    about: A Go web framework, mostly one package.
    source:
      git: https://github.com/gin-gonic/gin
      commit: 34dac209ffb6ef85cc78c5d217bbb7ad001d68fd
    language: go

  nx-examples:
    about: A small Nx monorepo of Angular and React apps.
    source:
      git: https://github.com/nrwl/nx-examples
      commit: 0808ace9640cdae6fbbc9b000292383ea6d78c9f
    language: typescript

  flask:
    about: A Python web framework, with its documentation and tests.
    source:
      git: https://github.com/pallets/flask
      commit: 36e4a824f340fdee7ed50937ba8e7f6bc7d17f81
    language: python

  gson:
    about: A Java library for JSON, in several Maven modules.
    source:
      git: https://github.com/google/gson
      commit: 9835b6f90192f79cdf5300c528fc6212455fb6c1
    language: java

  rxjs:
    about: The TypeScript source of RxJS 7.8.1, a library with many methods of the same name. It needs no git host.
    source:
      npm: rxjs@7.8.1
      sha256: c532167725ab7d085123209156c93cef22f2479cb9c8527060f1cd903aa9d149
    exclude: [dist/]
    language: typescript

  code-du-travail-numerique:
    about: A TypeScript monorepo of about 2,800 files.
    source:
      git: https://github.com/socialgouv/code-du-travail-numerique
      commit: 886297ad7ce94d6377863d8fbf88e24f696dd3b7
    language: typescript

  create-t3-turbo:
    about: A small pnpm monorepo with many TSX files.
    source:
      git: https://github.com/t3-oss/create-t3-turbo
      commit: 8f945b7bb3bfb3ca8358d48b1ff0214079bc11ee
    language: typescript

  next.js:
    about: A TypeScript and Rust monorepo of about 28,000 files.
    source:
      git: https://github.com/vercel/next.js
      commit: 203177bb7505837801281c7d1eb008519a242010
    language: typescript

  react:
    about: React 19.2.0, cut down to the source and text files that the search shootout counts.
    source:
      git: https://github.com/facebook/react
      commit: ae74234eae6ebd62f19190731278e20bc1c37d51
    only: &shootout-files
      ["*.js", "*.jsx", "*.ts", "*.tsx", "*.mjs", "*.cjs", "*.py", "*.go", "*.rs", "*.c", "*.h", "*.cc", "*.cpp",
       "*.hpp", "*.zig", "*.md", "*.json", "*.css", "*.scss", "*.html", "*.yaml", "*.yml", "*.toml"]
    exclude: &shootout-folders
      [node_modules/, dist/, build/, .next/, out/, zig-out/, .zig-cache/, __pycache__/, target/, .turbo/, .cache/,
       coverage/]

  django:
    about: The source release of Django 5.2.7, which needs no git host, cut down like react.
    source:
      pypi: django==5.2.7
      sha256: e0f6f12e2551b1716a95a63a1366ca91bbcd7be059862c1b18f989b1da356cdd
    only: *shootout-files
    exclude: *shootout-folders

  home-assistant:
    about: >
      The source release of Home Assistant 2025.10.4, which needs no git host. Of its 45,000 files, 8,500 are Python
      and 36,000 are JSON, mostly translations.
    source:
      pypi: homeassistant==2025.10.4
      sha256: 51ed406adf1a4845c7512225da38b5710699127551818efe3c11c1f6640127a2
    language: python
