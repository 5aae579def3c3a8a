"""The interpreter behind the `bench-run` command."""

__version__ = "0.2.0"
