"""Benchmarks code-search and code-index tools from a YAML spec. docs/api.md describes the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runner.api.options import Options
    from runner.api.results import Results, open_results
    from runner.api.running import RunResults, run
    from runner.errors import BenchRunError, UsageError
    from runner.execute.progress import Progress

__version__ = "0.2.0"
__all__ = [
    "BenchRunError",
    "Options",
    "Progress",
    "Results",
    "RunResults",
    "UsageError",
    "open_results",
    "run",
]

_MODULES = {
    "BenchRunError": "errors",
    "Options": "api.options",
    "Progress": "execute.progress",
    "Results": "api.results",
    "RunResults": "api.running",
    "UsageError": "errors",
    "open_results": "api.results",
    "run": "api.running",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, since every command and helper process imports this package."""
        if name not in _MODULES:
            raise AttributeError(f"module 'runner' has no attribute '{name}'")
        return getattr(import_module(f"runner.{_MODULES[name]}"), name)
