"""Counts tokens: a quarter of the bytes, or with a real tokenizer that is already on this machine."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from runner.errors import UsageError
from runner.spec.layout import TOKEN_METRICS, Section

BYTES_PER_TOKEN = 4
_FILE = "tokenizer.json"


def counter_name(tokenizer: str | None) -> str:
    if tokenizer is None:
        return f"bytes/{BYTES_PER_TOKEN}"
    return "/".join(Path(tokenizer).parts[-2:]) if _is_file(tokenizer) else tokenizer


def fetch_tokenizers(layout: Iterable[Section]) -> None:
    """Downloads what the layout needs, so that a missing tokenizer stops a run before it starts."""
    values = (value for section in layout if section.table for value in section.table.values)
    for name in dict.fromkeys(value.tokenizer for value in values if value.metric in TOKEN_METRICS):
        if name is not None:
            _load(name, fetch=True)


def counter(tokenizer: str | None) -> Callable[[str], float]:
    if tokenizer is None:
        return lambda text: len(text.encode(errors="replace")) / BYTES_PER_TOKEN
    return _load(tokenizer, fetch=False)


def _is_file(name: str) -> bool:
    return name.endswith(".json")


@cache
def _load(name: str, *, fetch: bool) -> Callable[[str], float]:
    try:
        from tokenizers import Tokenizer

        path = name if _is_file(name) else _from_hub(name, fetch=fetch)
    except ImportError:
        raise UsageError(f'the tokenizer "{name}" needs an extra; install bench-run[tokenizers]') from None
    try:
        tokenizer = Tokenizer.from_file(path)
    except Exception as error:  # The library raises nothing narrower.
        raise UsageError(f"{path}: cannot be read as a tokenizer ({error}); name a {_FILE}") from None
    # A model's own limits would count every long reply the same.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


def _from_hub(name: str, *, fetch: bool) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(name, _FILE, local_files_only=True)
    except (OSError, ValueError):
        if not fetch:
            advice = f'run the spec, which fetches it, or "hf download {name} {_FILE}"'
            raise UsageError(f'the tokenizer "{name}" is not on this machine; {advice}') from None
    try:
        return hf_hub_download(name, _FILE)
    except Exception as error:  # Its errors come from whichever HTTP library it is built on.
        cause = str(error).strip().partition("\n")[0]
        advice = f"check the model's name, or name a local {_FILE}"
        raise UsageError(f'the tokenizer "{name}" cannot be fetched ({cause}); {advice}') from None
