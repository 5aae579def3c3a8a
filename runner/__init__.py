"""The interpreter behind the `bench-run` command."""

__version__ = "0.1.0"
