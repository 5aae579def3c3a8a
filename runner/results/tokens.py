"""Counts tokens: a quarter of the bytes, or with a real tokenizer that is already on this machine."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from runner.errors import UsageError
from runner.spec.layout import Section
from runner.spec.metrics import metric_of
from runner.store.reader import Results

BYTES_PER_TOKEN = 4
_FILE = "tokenizer.json"


def counter_name(tokenizer: str | None) -> str:
    if tokenizer is None:
        return f"bytes/{BYTES_PER_TOKEN}"
    return "/".join(Path(tokenizer).parts[-2:]) if _is_file(tokenizer) else tokenizer


def fetch_tokenizers(layout: Iterable[Section]) -> None:
    """Downloads what the layout needs, so that a missing tokenizer stops a run before it starts."""
    for name in tokenizers_of(layout):
        _load(name, fetch=True)


def tokenizers_of(layout: Iterable[Section]) -> list[str]:
    values = (value for section in layout if section.table for value in section.table.values)
    names = (value.tokenizer for value in values if metric_of(value).option == "tokenizer")
    return list(dict.fromkeys(filter(None, names)))


def counter(tokenizer: str | None) -> Callable[[str], float]:
    if tokenizer is None:
        return lambda text: len(text.encode(errors="replace")) / BYTES_PER_TOKEN
    return _load(tokenizer, fetch=False)


def stored_counter(results: Results, tokenizer: str | None) -> Callable[[str], float]:
    """For the texts of these results. A record knows the counts that its own layout needs, and gives NaN for others."""
    known = results.token_counts(tokenizer)
    if known or not results.holds_replies:
        return lambda text: known.get(text, math.nan)
    return counter(tokenizer)


def _is_file(name: str) -> bool:
    return name.endswith(".json")


@cache
def _load(name: str, *, fetch: bool) -> Callable[[str], float]:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise UsageError(
            f'the tokenizer "{name}" needs a library; install bench-run with the extra "tokenizers"'
        ) from None
    try:
        if _is_file(name):
            tokenizer = Tokenizer.from_file(name)
        else:
            tokenizer = Tokenizer.from_pretrained(name, local_files_only=not fetch)
        # A model's own limits would count every long reply the same.
        tokenizer.truncation = tokenizer.padding = None
        compiled = tokenizer.compile()
    except Exception as error:  # A download fails with the errors of whichever HTTP library is beneath.
        raise UsageError(_problem(name, error, fetch=fetch)) from None
    return lambda text: len(compiled.encode(text, add_special_tokens=False).ids)


def _problem(name: str, error: Exception, *, fetch: bool) -> str:
    cause = str(error).strip().partition("\n")[0]
    if _is_file(name):
        return f"{name}: cannot be read as a tokenizer ({cause}); name a {_FILE}"
    if fetch:
        return f'the tokenizer "{name}" cannot be fetched ({cause}); check the name, or use a local {_FILE}'
    return f'the tokenizer "{name}" is not on this machine; run the spec, or "hf download {name} {_FILE}"'
