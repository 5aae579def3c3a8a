"""Questions that are answered by line: a use's definition, a declaration's uses, and a function's callers."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from runner.cases.generators.balance import balanced
from runner.cases.generators.seeded import digest, in_turns, shuffled
from runner.cases.keys.line_key import LineKey, Stratum, Target
from runner.cases.keys.mentions import Mention
from runner.cases.keys.scip import read_index
from runner.cases.source.languages import readable_files
from runner.cases.source.sources import Sources
from runner.errors import UnaskableError
from runner.spec.case import Case, Expect, Generator

# A longer answer would mostly measure where a tool cuts its reply off.
MOST_LOCATIONS = 50
_CALLED = ("function", "method")
_STRATA: tuple[Stratum, ...] = ("shared", "unique")
# It starts with a separator where that follows no plain name, as in `make().run`. Three dots are none.
_QUALIFIER = re.compile(r"(?:(?<!\.)\.|::|->)?(?:[\w$]+(?:\??\.|::|->))*\Z")

_Question = tuple[Target, Mention, Expect]  # With the mention that is asked about.


def line_cases(
    generator: Generator,
    repo_name: str,
    root: Path,
    files: Sequence[str],
    language: str,
    seed: int,
    index: Path | None,
) -> tuple[Case, ...]:
    """Up to `count` cases, the strata taking turns. Raises UnaskableError without a compiler's index."""
    readable_files(language, files)
    if index is None:
        raise UnaskableError(
            f"only a compiler can say what a name refers to, and no indexer for {language} ran on {repo_name}; "
            'add one under "indexers", or write the cases'
        )
    sources = Sources(root, files)
    compiled = read_index(index, sources)
    # Some engines count a sibling's uses, but none takes it for the definition.
    key = LineKey(sources, compiled, with_siblings=generator.kind != "definitions")
    sampler = _Sampler(key, generator.kind, seed)

    def case(target: Target, asked: Mention, expect: Expect) -> Case:
        name = target.declaration.name
        before = sources.lines(asked.file)[asked.at[0]][: asked.at[1]].decode("utf-8-sig", errors="replace")
        written = "".join(_QUALIFIER.findall(before)[:1]) + name
        inputs = {
            "file": asked.file,
            "line": str(asked.line),
            "column": str(len(before) + 1),
            "symbol": name,
            "qualified": target.qualified if asked == target.mention else written,
            "stratum": target.stratum,
        }
        case_id = f"{name}@{asked.file}:{asked.line}"
        return Case(case_id, inputs, repo_name, expect, key=compiled.label, place=generator.place)

    share = generator.count // len(_STRATA)
    strata = (balanced(sampler.questions(each), _answering_files, share) for each in _STRATA)
    questions = islice(in_turns(strata), generator.count)
    return tuple({each.id: each for each in (case(*question) for question in questions)}.values())


def _answering_files(question: _Question) -> list[str]:
    """To name the question's own file is one blind reply, whichever file that is."""
    _, asked, expect = question
    files = list(expect.paths or ())
    return [*files, ""] if files == [asked.file] else files


class _Sampler:
    def __init__(self, key: LineKey, kind: str, seed: int) -> None:
        self._key = key
        self._kind = kind
        self._seed = seed
        self._targets: Callable[[str], list[Target]] = cache(self._targets_in)

    def questions(self, stratum: Stratum) -> Iterator[_Question]:
        """One of each declaration before a second of any."""
        return in_turns(map(self._about, self._spread(stratum)))

    def _spread(self, stratum: Stratum) -> Iterator[Target]:
        """One of each file before a second of any, and one of each name likewise."""
        files = shuffled(self._seed, self._key.files)
        seen: set[str] = set()
        again = []
        for target in in_turns(self._askable(file, stratum) for file in files):
            if target.declaration.name in seen:
                again.append(target)
            else:
                seen.add(target.declaration.name)
                yield target
        yield from again

    def _askable(self, file: str, stratum: Stratum) -> Iterator[Target]:
        return (each for each in self._targets(file) if each.stratum == stratum and any(self._about(each)))

    def _targets_in(self, file: str) -> list[Target]:
        found = (self._key.target(file, each) for each in self._key.declarations(file))
        return sorted(filter(None, found), key=lambda each: self._order(each.mention))

    def _about(self, target: Target) -> Iterator[_Question]:
        if self._kind == "definitions":
            for use in sorted(self._key.plain_uses(target), key=self._order):
                yield target, use, self._key.definition(target)
        elif target.is_well_resolved and (self._kind == "uses" or target.declaration.kind in _CALLED):
            expect = self._key.uses(target) if self._kind == "uses" else self._key.callers(target)
            if 0 < len(expect.locations or ()) <= MOST_LOCATIONS:
                yield target, target.mention, expect

    def _order(self, mention: Mention) -> bytes:
        return digest(self._seed, f"{self._kind}:{mention.file}:{mention.at}")
