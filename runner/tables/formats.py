"""Numbers and lists as text."""

import math
import re
from collections.abc import Iterable
from decimal import Context, Decimal

from runner.spec.backend import Action
from runner.spec.layout import Format
from runner.tables.model import Entry, Interval

TRANSPORTS = {
    "command": "command",
    "stdio": "MCP over stdio",
    "http": "MCP over HTTP",
    "lsp": "LSP",
    "agent": "agent session",
}
_BYTE_UNITS = ("B", "KiB", "MiB", "GiB", "TiB")
_TWO_DIGITS = Context(prec=2)


def number(value: float) -> str:
    """At least three significant digits, and no exponent."""
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:,.{max(0, 2 - magnitude)}f}"


def write(value: float, style: Format) -> str:
    digits, unit = _digits_and_unit(value, style, value)
    return f"{'-' * (value < 0)}${digits.lstrip('-')}" if style == "usd" else digits + unit


def rough(value: float, style: Format) -> str:
    """At most two significant digits, for a figure that is read at a glance."""
    if style == "percent":
        return write(value, style)
    if style == "ms" and value >= 995:
        style = "s"
    digits, unit = _digits_and_unit(value, style, value)
    return f"{_TWO_DIGITS.create_decimal(digits.replace(',', '')):,f}{unit}"


def figure(value: float, style: Format) -> Entry:
    return Entry("value", write(value, style), value)


def interval(low: float, high: float, value: float, style: Format) -> Interval:
    """Its ends are in the unit that `value` is written in."""
    ends = (_digits_and_unit(end, style, value)[0] for end in (low, high))
    return Interval(low, high, (" to " if low < 0 else "–").join(ends))


def _digits_and_unit(value: float, style: Format, scale: float) -> tuple[str, str]:
    match style:
        case "ms":
            return _milliseconds(value), " ms"
        case "s":
            return f"{Decimal(_milliseconds(value)).scaleb(-3):f}" if is_short(value) else number(
                value / 1000
            ), " s"
        case "bytes":
            power = min(int(math.log2(max(abs(scale), 1)) // 10), len(_BYTE_UNITS) - 1)
            return number(value / 1024**power) if power else _whole(value), f" {_BYTE_UNITS[power]}"
        case "integer":
            return _whole(value), ""
        case "percent":
            return _percent(value), "%"
        case "times":
            return number(value), "×"
        case "number" | "usd":
            return number(value), ""


def is_short(milliseconds: float) -> bool:
    """Such a time is written with two digits at most, and so is a ratio to it."""
    return 0 < abs(milliseconds) < 0.995


def _milliseconds(value: float) -> str:
    """The floor moves by hundredths of a millisecond, so no finer digit holds but a first one."""
    if not is_short(value):
        return number(value)
    return f"{value:.{max(2, -math.floor(math.log10(abs(float(f'{value:.1g}')))))}f}"


def _whole(value: float) -> str:
    return number(value) if 0 < abs(value) < 0.5 else f"{math.floor(value + 0.5):,}"


def _percent(share: float) -> str:
    """Nothing but none reads 0, and nothing but all reads 100."""
    if 0.99 < share < 1:
        return f"{math.floor(share * 1000) / 10:.1f}"
    return _whole(share * 100)


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def listing(items: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(items))
    rest = [f"and {len(distinct) - most:,} more"] if len(distinct) > most else []
    return separator.join(distinct[:most] + rest)


def traits(action: Action) -> str:
    written_for = {"written for": " and ".join(action.languages)} if action.languages else {}
    return ", ".join(f"{name}: {trait}" for name, trait in {**action.traits, **written_for}.items())


def sentence(text: str) -> str:
    text = text.strip()
    return text if text.endswith((".", "!", "?")) else f"{text}."


def sentences(*parts: str) -> str:
    return " ".join(sentence(part) for part in parts if part.strip())


def paragraphs(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in re.split(r"\n\s*\n", text) if part.strip())
