"""What the answer keys know about each language, as data."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from posixpath import splitext

from runner.errors import UnaskableError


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
    Language(
        "cpp",
        (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx"),
        "int NAME() {\n    return 1;\n}",
        "return class struct static void const public private",
    ),
    Language("csharp", (".cs",), "class NAME {\n}", "public return class static private void var await"),
    Language("ruby", (".rb",), "def NAME\n  1\nend", "def return class raise yield"),
)
# In any language, the word after one of these is likely a name that is being declared.
DECLARING_WORDS = frozenset(
    b"class const def enum fn func function interface let struct trait type var".split()
)
_BY_SUFFIX: Mapping[str, Language] = {suffix: each for each in LANGUAGES for suffix in each.suffixes}
# Languages that have no grammar here. They are known by name, so that a repo in one is told so, and is not
# taken for a repo of its few scripts.
_UNREAD = {
    ".clj": "clojure",
    ".dart": "dart",
    ".erl": "erlang",
    ".ex": "elixir",
    ".fs": "fsharp",
    ".hs": "haskell",
    ".jl": "julia",
    ".kt": "kotlin",
    ".lua": "lua",
    ".ml": "ocaml",
    ".php": "php",
    ".pm": "perl",
    ".R": "r",
    ".scala": "scala",
    ".swift": "swift",
    ".zig": "zig",
}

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
    | Tests?\.(?:java|cs)$ | \.Tests?/
    """,
    re.VERBOSE,
)


def language_of(file: str) -> Language | None:
    return _BY_SUFFIX.get(splitext(file)[1])


def main_language(files: Sequence[str]) -> str:
    """The language with the most files, or "" if none is known. Vendored files only break ties."""
    found = _by_language(files)
    return max(
        sorted(found),
        key=lambda name: (sum(not is_peripheral(file) for file in found[name]), len(found[name])),
        default="",
    )


def files_in(language: str, files: Sequence[str]) -> list[str]:
    """The files of that language or, if there are none, those of the repo's main one."""
    found = _by_language(files)
    return found.get(language.lower()) or found.get(main_language(files), [])


def readable_files(language: str, files: Sequence[str]) -> list[str]:
    """The same. Raises UnaskableError unless the census reads them."""
    chosen = files_in(language, files)
    if chosen and language_of(chosen[0]):
        return chosen
    written = f"in {main_language(chosen)}" if chosen else "in no language that is known by its suffix"
    other = main_language(list(filter(language_of, files)))
    raise UnaskableError(
        f"the repo is {written}, and questions about symbols can be made only for "
        f"{', '.join(each.name for each in LANGUAGES)}; write such cases yourself"
        + (f', or set the repo\'s "language" to {other} to ask about those files' if other else "")
    )


def _by_language(files: Sequence[str]) -> dict[str, list[str]]:
    """C and C++ share `.h`, which goes to the one that has more files of its own."""
    found = defaultdict(list)
    for file in files:
        known = language_of(file)
        if name := known.name if known else _UNREAD.get(splitext(file)[1]):
            found[name].append(file)
    in_c = found.get("c", [])
    if len(found.get("cpp", ())) > sum(file.endswith(".c") for file in in_c):
        found["cpp"] += (file for file in in_c if file.endswith(".h"))
        found["c"] = [file for file in in_c if file.endswith(".c")]
    return {name: listed for name, listed in found.items() if listed}


def is_peripheral(file: str) -> bool:
    return _PERIPHERAL.search(file) is not None
