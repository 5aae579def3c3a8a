"""Cases in which a function's description asks for it, on a copy without documentation."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from runner.cases.generators.seeded import digest, in_turns, shuffled
from runner.cases.source.contents import is_plain, read_source, words
from runner.cases.source.documentation import first_sentence, without_markup
from runner.cases.source.functions import functions_in
from runner.cases.source.languages import is_peripheral, readable_files
from runner.errors import UnaskableError
from runner.spec.case import DOCS_REMOVED, Case, Expect, Generator, Location

KEY = "the functions that the descriptions were taken from"
_WORDS = range(4, 41)
_NO_DESCRIPTION = re.compile(r"\W*(?:todo|fixme|deprecated|copyright|see|spdx)\b", re.IGNORECASE)

_Candidate = tuple[Case, bytes]  # With its description's words, as they stand in the source.


def docstring_cases(
    generator: Generator, repo: str, root: Path, files: Sequence[str], language: str, seed: int
) -> tuple[Case, ...]:
    central = (file for file in readable_files(language, files) if not is_peripheral(file))
    candidates = in_turns(_described(repo, root, file, seed) for file in shuffled(seed, central))
    cases: list[Case] = []
    while len(cases) < generator.count and (batch := list(islice(candidates, 2 * generator.count))):
        cases += _said_once(batch, root, files)
    if not cases:
        raise UnaskableError(f"no function of {repo} has a description of its own to ask by")
    return tuple(cases[: generator.count])


def _described(repo: str, root: Path, file: str, seed: int) -> Iterator[_Candidate]:
    source = read_source(root, file)
    functions, lines = functions_in(file, source) if is_plain(source) else [], source.split(b"\n")
    for function in sorted(functions, key=lambda each: digest(seed, f"{file}:{each.name}")):
        sentence = first_sentence(function, lines)
        if _describes(query := without_markup(sentence), function.name):
            case = Case(
                f"{file}:{function.first}",
                {"query": query, **DOCS_REMOVED},
                repo,
                Expect(locations=(Location(file, function.first, function.last),)),
                key=KEY,
                without_docs=True,
                quotes_repo=True,
            )
            yield case, _spaced(sentence.encode())


def _describes(query: str, name: str) -> bool:
    """A name of several words would give the function away. One such as `open` is plain language too."""
    is_compound = re.search(r"[^\W_]_[^\W_]|[a-z][A-Z]", name)
    gives_away = is_compound and name in re.findall(r"\w+", query)
    return len(query.split()) in _WORDS and not gives_away and not _NO_DESCRIPTION.match(query)


def _said_once(batch: Sequence[_Candidate], root: Path, files: Sequence[str]) -> list[Case]:
    """Elsewhere, the same words would describe a second function too, or stay behind for a search to find."""
    said: Counter[bytes] = Counter()
    phrases = {phrase: phrase.split() for _, phrase in batch}
    for file in files:
        text = _spaced(read_source(root, file))
        held = set(text.split())
        said.update({phrase: text.count(phrase) for phrase, own in phrases.items() if held.issuperset(own)})
    return [case for case, phrase in batch if said[phrase] == 1]


def _spaced(text: bytes) -> bytes:
    """Each word between spaces of its own, so that a phrase is found whole and whatever lines it spans."""
    return b" " + b"  ".join(words(text)) + b" "
