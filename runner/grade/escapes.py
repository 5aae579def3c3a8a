"""Undoes what terminals and formats do to text."""

import html
import re
import unicodedata
from urllib.parse import unquote

COLOUR = re.compile(r"(?:\x1b|\\u001[bB])(?:\[[0-?]*[ -/]*[@-~]|\]8;[^;\n]{0,200};|\\)")
_ESCAPE = re.compile(
    r"((?:\\u[0-9a-fA-F]{4})+)|((?:\\[23][0-7][0-7]){2,})|((?:\\x[0-9a-fA-F]{2})+)|\\([nrt \\/\"'_*\[\]()$&#.-])"
)
_WHITE_SPACE = {"n": "\n", "r": "\r", "t": "\t"}
WEB_ESCAPE = re.compile(r"(?:%[0-9a-fA-F]{2})+|&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")


def without_colour(text: str) -> str:
    return COLOUR.sub("", text)


def undressed(text: str) -> str:
    """The text without colour codes and the escapes of JSON, git, a shell or Markdown."""
    # Twice, since JSON is often sent inside a JSON string.
    return unicodedata.normalize("NFC", unescaped(unescaped(without_colour(text))))


def unescaped(text: str, newline: str = "\n") -> str:
    def meant(match: re.Match[str]) -> str:
        utf16, octal, hexadecimal, single = match.groups()
        if utf16:
            return bytes.fromhex(utf16.replace("\\u", "")).decode("utf-16-be", "replace")
        if octal:
            return bytes(int(byte, 8) for byte in octal.split("\\")[1:]).decode(errors="replace")
        if hexadecimal:
            return bytes.fromhex(hexadecimal.replace("\\x", "")).decode(errors="replace")
        return newline if single == "n" else _WHITE_SPACE.get(single, single)

    return _ESCAPE.sub(meant, text) if "\\" in text else text


def web_character(escape: str) -> str:
    """What a match of WEB_ESCAPE stands for, in a URL or in HTML."""
    return unquote(escape) if escape.startswith("%") else html.unescape(escape)
