# yaml-language-server: $schema=../schemas/spec.schema.json
# An indexer: it makes answer keys, and is never measured.
include: [../tasks.yaml]

backends:
  scip-rust:
    about: rust-analyzer's view of the repo, as a SCIP index. The user supplies it; no crates are fetched.
    languages: [rust]
    engine: rust-analyzer
    version: {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    parts:
      cargo:
        install: {conda: [rust=1.96, rust-src=1.96]}
        version: {run: [cargo, --version], match: 'cargo ([\d.]+)'}
      # As a part, a rustup stub that only prints an error counts as missing, not as a failure.
      rust-analyzer:
        version: {run: [rust-analyzer, --version], match: '^rust-analyzer (\S+)'}
    env: {CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0"}
    artifacts: ["{{ home }}/index.scip"]
    tasks:
      scip-index:
        run: ["{{ python }}", "{{ here }}/adapters/rust_key.py", "{{ programs['rust-analyzer'] }}",
              scip, ., --output, "{{ home }}/index.scip"]
