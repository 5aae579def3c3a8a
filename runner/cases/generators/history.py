"""Cases in which a commit's subject asks for the functions that it changed, on a commit before it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from runner.cases.source.contents import MAX_SOURCE_BYTES, is_plain
from runner.cases.source.functions import Function, changed_functions, functions_in, namesakes
from runner.cases.source.languages import is_peripheral, language_of
from runner.errors import UnaskableError
from runner.provision.history import Commit, History
from runner.provision.snapshots import is_selected, is_utf8
from runner.spec.case import COMMIT_INPUT, Case, Expect, Generator, Location

KEY = "the functions that each commit changed"
MOST_COMMITS = 20_000
MOST_FILES = 10
MOST_FUNCTIONS = 5
LEAST_WORDS = 2
# An earlier commit has a function if it has that share of the tokens which the function had just before the change.
LEAST_LIKENESS = 0.8

_NUMBERS = re.compile(r"\s*\((?:(?:fix(?:es)?|closes?|refs?) )?#\d+\)", re.IGNORECASE)
_CHORE = re.compile(
    r"^\W*(?:merge[ds]?|revert|bump|release|wip|fixup|squash|docs?|style|ci)\b"
    r"|\b(?:typos?|lint(?:er|ers|ing)?|whitespace|reformat|gofmt|rustfmt|pep ?8|flake8|mypy|pyupgrade)\b",
    re.IGNORECASE,
)
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a add added address again all an and another apply bug bugs build change changed changes chore clean cleaned
    cleanup code comment comments commit error errors feat feedback few fix fixed fixes fixing for from improve
    improved improvement improvements in issue issues it little minor misc more of on pr refactor refactored
    refactoring remove removed review simplify small some stuff test tests the thing things this to tweak tweaks
    up update updated updates use various with work""",
    )
)

_Placed = tuple[str, Function]  # With its file.


@dataclass(frozen=True)
class _Change:
    commit: Commit
    query: str
    wanted: Sequence[_Placed]  # As they were on its parent.
    beside: Sequence[_Placed]  # Tests and the like that changed with them.


def history_cases(generator: Generator, repo: str, history: History, newest: str) -> tuple[Case, ...]:
    """The latest commits that qualify, oldest first."""
    with history.reader() as read:
        miner = _Miner(history, read)
        changes = list(islice(miner.changes(newest), generator.count))
        bases: list[str] = []
        cases = []
        for change in reversed(changes):
            base = next((each for each in reversed(bases) if miner.can_ask(change, each)), None)
            if base is None:
                bases.append(base := change.commit.parent)
            cases.append(_case(repo, change, base, miner))
    if not cases:
        raise UnaskableError(
            f"no commit of {repo} changes a few functions under a subject that says what it does;"
            " if it is a shallow clone, run git fetch --unshallow in it"
        )
    return tuple(cases)


def _case(repo: str, change: _Change, base: str, miner: "_Miner") -> Case:
    def located(functions: Sequence[_Placed]) -> tuple[Location, ...]:
        found = ((file, miner.counterpart(base, file, function)) for file, function in functions)
        return tuple(dict.fromkeys(each.location(file) for file, each in found if each))

    return Case(
        change.commit.id[:12],
        {"query": change.query, COMMIT_INPUT: base},
        repo,
        Expect(locations=located(change.wanted), optional=tuple(map(str, located(change.beside)))),
        key=KEY,
        repo_commit=base,
        quotes_repo=True,
    )


def says_something(subject: str) -> bool:
    own = set(re.findall(r"[^\W\d]\w+", subject.lower())) - _EMPTY_WORDS
    return len(own) >= LEAST_WORDS and not _CHORE.search(subject)


class _Miner:
    def __init__(self, history: History, read: Callable[[str, str], bytes]) -> None:
        self._history = history
        self._read = read
        self._parsed = lru_cache(256)(functions_in)  # Most commits leave a file as it was.

    def changes(self, newest: str) -> Iterator[_Change]:
        asked = set()
        for commit in self._history.commits(newest, MOST_COMMITS):
            query = " ".join(_NUMBERS.sub("", commit.subject).split())
            if query.lower() in asked or not says_something(query):
                continue
            files = self._history.changed_files(commit)
            if len(files) > MOST_FILES:
                continue
            read = [file for file in files if language_of(file) and is_utf8(file)]
            read = [file for file in read if is_selected(self._history.repo, file)]
            wanted = self._changed(commit, [file for file in read if not is_peripheral(file)])
            if 1 <= len(wanted) <= MOST_FUNCTIONS:
                asked.add(query.lower())
                yield _Change(commit, query, wanted, self._changed(commit, list(filter(is_peripheral, read))))

    def can_ask(self, change: _Change, commit: str) -> bool:
        has_all = all(self.counterpart(commit, file, function) for file, function in change.wanted)
        return has_all and self._history.leads_to(commit, change.commit.parent)

    def counterpart(self, commit: str, file: str, function: Function) -> Function | None:
        same_name = namesakes(function, self._functions(commit, file))
        best = max(same_name, key=lambda each: (_likeness(each, function), each == function), default=None)
        return best if best and _likeness(best, function) >= LEAST_LIKENESS else None

    def _changed(self, commit: Commit, files: Sequence[str]) -> list[_Placed]:
        """A file that is gone afterwards has mostly been moved, which changes no function."""
        changed: list[_Placed] = []
        for file in files:
            if after := self._functions(commit.id, file):
                before = self._functions(commit.parent, file)
                changed += [(file, each) for each in changed_functions(before, after)]
        return changed

    def _functions(self, commit: str, file: str) -> list[Function]:
        source = self._read(commit, file)
        return self._parsed(file, source) if len(source) <= MAX_SOURCE_BYTES and is_plain(source) else []


def _likeness(one: Function, other: Function) -> float:
    shared = Counter(one.code) & Counter(other.code)
    return shared.total() / max(len(one.code), len(other.code))
