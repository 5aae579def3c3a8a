"""The cases of a scenario that changes the repo. They ask about declarations that bench-run adds itself."""

from dataclasses import replace

from runner.plan.corpus import Corpus
from runner.plan.fingerprint import digest
from runner.plan.question import Touch
from runner.spec.case import Case, Expect, Generator
from runner.spec.change import CHANGE_INPUTS, CHANGE_STEPS, Change

TOUCH_SYMBOL = "BenchRunTouch{}"


def lasting_symbol(seed: int, corpus: Corpus) -> str:
    """The same for every backend and after a resume, so that their builds can be compared."""
    return TOUCH_SYMBOL.format(digest(seed, corpus.snapshot.digest)[:12])


def touch_of(symbol: str, corpus: Corpus) -> Touch:
    """The absent name shares no word with the symbol, so that a loose search does not find one by the other."""
    letters = digest(symbol)[:12].translate(str.maketrans("0123456789", "ghjklmnpqr"))
    return Touch(symbol, corpus.touch_file, f"Zq{letters}")


def change_cases(generator: Generator, corpus: Corpus, seed: int) -> tuple[Case, ...]:
    """A repo with one source file gets no switch, as the declaration has nowhere to move to."""
    from runner.cases.source.touch import renamed

    touch = touch_of(lasting_symbol(seed, corpus), corpus)
    targets = {"rename": renamed(touch.file), "switch": next(iter(corpus.switched_files), None)}
    return tuple(
        _case(Change(step, touch.file, touch.symbol, touch.absent, targets.get(step)), corpus.repo.name)
        for step in dict.fromkeys(generator.steps or CHANGE_STEPS)
        if step != "switch" or corpus.switched_files
    )


def _case(change: Change, repo: str) -> Case:
    if change.step == "edit":
        name, expect = change.absent, Expect(files=(change.file,))
    else:
        name = change.declared
        expect = Expect(files=(change.to,) if change.to else None, decoy_files=(change.file,))
    inputs = dict.fromkeys(CHANGE_INPUTS, name)
    return Case(change.step, inputs, repo, expect, key="the change that bench-run made", change=change)


def asked_before(case: Case) -> tuple[Case, ...]:
    """What a tool must get right before the case's change, or no answer after it proves anything."""
    if (change := case.change) is None:
        return ()
    elsewhere = (change.to,) if change.to else ()
    questions = (
        ("declared", change.declared, Expect(files=(change.file,), decoy_files=elsewhere)),
        ("absent", change.absent, Expect(decoy_files=(change.file,))),
    )
    return tuple(
        replace(
            case,
            id=f"{case.id}/{kind}",
            inputs=dict.fromkeys(CHANGE_INPUTS, name),
            expect=expect,
            change=None,
        )
        for kind, name, expect in questions
    )
