"""Keeps a spec's credentials out of text that is passed around."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from runner.spec.benchmark import Spec
from runner.spec.credentials import mask_credentials

T = TypeVar("T")

HIDDEN = "***"
_WORD = r"(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|licen[cs]e)[-_]?key|credentials?)"
_SECRET_NAME = re.compile(rf"(?:{_WORD}|(?:^|_)(?:key|pass|pat|auth|authorization|cookie))(?:_|$)", re.I)
_HARMLESS = re.compile(r"|\d{1,6}|true|false|on|off|yes|no|none|\{\{[^{}]*\}\}(?:/\S*)?", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z0-9]{20})[\w+=-]{24,}")
_LABELLED = re.compile(
    rf"""(?P<label>
          --[\w-]{{0,40}}{_WORD}[= ]["']?
        | {_WORD}["']?(?:=|:[ ]?["'])["']?
        | ^[ ]*[\w-]{{0,40}}{_WORD}[ ]*[:=][ ]*["']?
        | \bBearer[ ]
    )(?!\d{{1,6}}\b|\{{[{{%]|--|[,:}}\]])[^\s"'\\]+""",
    re.I | re.X | re.M,
)
# Every label holds one of these. Seeking them is far quicker than the pattern, which most lines then skip.
_LABEL_HINTS = ("token", "secret", "pass", "key", "credent", "bearer")
# A shorter value would also match ordinary words.
_SHORTEST_SOUGHT = 6


def looks_secret(name: str, value: str) -> bool:
    named = _SECRET_NAME.search(name) and not _HARMLESS.fullmatch(value)
    return bool(named or _RANDOM.fullmatch(value))


def mask_for(spec: Spec) -> Callable[[str], str]:
    """Hides the spec's secret values wherever they appear, and whatever a URL, flag or key labels as one."""
    settings = [pair for backend in spec.backends.values() for pair in backend.vars.items()]
    for backend in spec.backends.values():
        for env in (backend.env, *(part.env for part in backend.parts)):
            settings += ((name, value.source) for name, value in env.items())
    known = {
        value for name, value in settings if looks_secret(name, value) and len(value) >= _SHORTEST_SOUGHT
    }
    longest_first = sorted(known, key=len, reverse=True)

    def mask(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, HIDDEN)
        return _mask_labelled(mask_credentials(text))

    return mask


def _mask_labelled(text: str) -> str:
    if not any(map(text.casefold().__contains__, _LABEL_HINTS)):
        return text
    if "\n" in text:
        return "\n".join(map(_mask_labelled, text.split("\n")))
    return _LABELLED.sub(rf"\g<label>{HIDDEN}", text)


def masked(value: T, mask: Callable[[str], str]) -> T:
    """A copy in which every string, at any depth, has been through `mask`."""
    copy: Any = value
    if isinstance(value, str):
        copy = mask(value)
    elif isinstance(value, tuple):
        copy = tuple(masked(item, mask) for item in value)
    elif isinstance(value, Mapping):
        copy = {key: masked(item, mask) for key, item in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        copy = replace(value, **{f.name: masked(getattr(value, f.name), mask) for f in fields(value)})
    return copy  # type: ignore[no-any-return]
