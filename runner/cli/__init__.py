"""The command line. Each command imports its stages when it runs, so that `--help` stays quick."""
