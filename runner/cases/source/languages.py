"""What the answer keys know about each language, as data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from posixpath import splitext


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]  # The first is that of a plain source file.
    declaration: str  # A top-level declaration of NAME.
    keywords: str  # Common ones, which make search queries with very many hits.


LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi"),
        "\ndef NAME():\n    return 1",
        "def return import class from raise yield lambda except",
    ),
    Language(
        "go",
        (".go",),
        "func NAME() int {\n\treturn 1\n}",
        "func return package import struct range defer interface var",
    ),
    Language(
        "rust", (".rs",), "pub fn NAME() -> i32 {\n    1\n}", "impl struct match return enum trait pub let"
    ),
    Language(
        "typescript",
        (".ts", ".tsx", ".mts", ".cts"),
        "export function NAME() {\n  return 1;\n}",
        "function return const import export class await async throw interface",
    ),
    # `export` would be an error in a CommonJS file.
    Language(
        "javascript",
        (".js", ".jsx", ".mjs", ".cjs"),
        "function NAME() {\n  return 1;\n}",
        "function return const import export class await async throw",
    ),
    Language(
        "c",
        (".c", ".h"),
        "int NAME(void) {\n    return 1;\n}",
        "return struct static void const typedef sizeof while",
    ),
    Language("java", (".java",), "class NAME {\n}", "public return class import static private void final"),
)
# In any language, the word after one of these is likely a name that is being declared.
DECLARING_WORDS = frozenset(
    b"class const def enum fn func function interface let struct trait type var".split()
)
_BY_SUFFIX: Mapping[str, Language] = {suffix: each for each in LANGUAGES for suffix in each.suffixes}

# Tests, samples, scripts, vendored, built and hidden files: indexers differ on whether to read them.
_PERIPHERAL = re.compile(
    r"""
    (?:^|/)(?:
        \.[^/]+ | _*(?:tests?|specs?|mocks?|fixtures?|snapshots?|generated)_* | testdata | testing | e2e
        | examples? | samples? | docs? | bench(?:es|marks?)? | fuzz | scripts | migrations
        | vendor(?:ed)? | _vendor | third[_-]?party | node_modules | venv | site-packages
        | dist | build | out | target | compiled
    )/
    | (?:^|/)(?:\.[^/]* | test_[^/]* | tests?\.\w+ | conftest\.py | setup\.py | build\.rs)$
    | [._-](?:tests?|spec|stories|min|bundle|config|gen|generated|pb|pb2|d)\.\w+$
    | Tests?\.java$
    """,
    re.VERBOSE,
)


def language_of(file: str) -> Language | None:
    return _BY_SUFFIX.get(splitext(file)[1])


def main_language(files: Sequence[str]) -> str:
    """The known language with the most files, or "" if there is none. Vendored files only break ties."""
    known = [(language.name, file) for file in files if (language := language_of(file))]
    everywhere = Counter(name for name, _ in known)
    central = Counter(name for name, file in known if not is_peripheral(file))
    return max(sorted(everywhere), key=lambda name: (central[name], everywhere[name]), default="")


def files_in(language: str, files: Sequence[str]) -> list[str]:
    """The files of that language or, if there are none, those of the repo's main one."""
    for name in (language.lower(), None):
        wanted = main_language(files) if name is None else name
        if found := [file for file in files if (known := language_of(file)) and known.name == wanted]:
            return found
    return []


def is_peripheral(file: str) -> bool:
    return _PERIPHERAL.search(file) is not None
