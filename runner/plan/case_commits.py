"""What only the repo can tell of a case: its commit's full id, and the functions that its patch changes."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from runner.cases.source.contents import read_source
from runner.errors import CellError
from runner.plan.corpus import Corpus
from runner.provision.history import FULL_ID, NoHistoryError
from runner.spec.case import Case, CaseNote

_MAX_PATCHED_BYTES = 64 * 1024 * 1024


def with_full_commits(
    chosen: Sequence[Case], every: Sequence[Case], corpus: Corpus, notes: list[CaseNote]
) -> list[Case]:
    """Two names of one commit then share a build, and a branch that has moved is measured again."""
    repo, named = corpus.repo.name, [case for case in chosen if case.repo_commit]
    first = named[0]
    if _are_notes([case for case in every if case.repo_commit], corpus):
        notes.append(CaseNote.of_names("commit-as-note", first.place, _commits(named), repo=repo))
        return [replace(case, repo_commit=None, commit_may_be_note=False) for case in chosen]
    try:
        ids = corpus.commits(dict.fromkeys(_commits(named)))
    except NoHistoryError as error:
        raise CellError(f'{first.place}: case "{first.id}" has a "repo_commit", but {error}') from None
    kept = [case for case in chosen if case.repo_commit in ids or not case.repo_commit]
    if not kept:
        raise CellError(
            f'{first.place}: {repo} has no commit "{first.repo_commit}", nor that of any other case;'
            ' check "repo_commit", and that the clone is not shallow'
        )
    if lost := [case for case in named if case.repo_commit not in ids]:
        notes.append(CaseNote.of_names("no-commit", lost[0].place, _commits(lost), repo=repo))
    return [
        replace(case, repo_commit=ids.get(case.repo_commit or ""), commit_may_be_note=False) for case in kept
    ]


def with_patch_answers(cases: Sequence[Case], corpus: Corpus, notes: list[CaseNote]) -> list[Case]:
    from runner.cases.patches import PatchError, with_changed_functions

    def pinned(file: str) -> bytes:
        snapshot = corpus.snapshot
        return read_source(snapshot.root, file, _MAX_PATCHED_BYTES) if file in snapshot.files else b""

    kept, lost = [], []
    with ExitStack() as stack:
        if any(case.repo_commit for case in cases):
            committed = stack.enter_context(corpus.history.reader())
        for case in cases:
            read = partial(committed, case.repo_commit) if case.repo_commit else pinned
            try:
                kept.append(with_changed_functions(case, read) if case.patch else case)
            except PatchError:
                lost.append(case)
    if lost:
        ids = [case.id for case in lost]
        notes.append(CaseNote.of_names("patch-misfit", lost[0].place, ids, repo=corpus.repo.name))
    return kept


def _are_notes(named: Sequence[Case], corpus: Corpus) -> bool:
    """Release 0.1.0 had no such key, so an input of that name which cannot mean a commit stays an input.

    A full id that a history lacks is no note, but the sign of a shallow clone.
    """
    if not all(case.commit_may_be_note for case in named):
        return False
    names = dict.fromkeys(_commits(named))
    try:
        history = corpus.history
    except NoHistoryError:
        return True
    return not (any(map(FULL_ID.fullmatch, names)) or history.resolve(names) or corpus.commits(names))


def _commits(cases: Sequence[Case]) -> list[str]:
    return [str(case.repo_commit) for case in cases]
