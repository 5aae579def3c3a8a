"""Words what a stored sample and its regrading disagree on."""

from collections.abc import Iterator, Mapping

_LONGEST_VALUE = 80


def compared(prefix: str, stored: Mapping[str, object], again: Mapping[str, object]) -> Iterator[str]:
    for name, value in again.items():
        if stored[name] != value:
            yield f"{prefix}{name} is stored as {_short(stored[name])}, and regrades as {_short(value)}"


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
