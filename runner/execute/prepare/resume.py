"""Sets a cell against what the result folder already holds of it."""

from dataclasses import dataclass, replace

from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.admission import Admission
from runner.execute.prepare.own_code import is_users_own
from runner.store.records import Cell, Remark
from runner.store.writer import Store

_OTHER_WAY = (
    "the folder holds {} paid run(s) of this lane with another model, endpoint, cap, prompt, tool or repo; "
    "they are kept, so choose another --out, or add --fresh to replace them"
)


@dataclass(frozen=True)
class Resumed:
    admission: Admission  # With no workspace if nothing is left to measure.
    note: str | None = None


def resume(
    admission: Admission, old: Cell, store: Store, *, all_cases: bool, fresh: bool, any_machine: bool
) -> Resumed:
    """Stores the cell as it now stands. `all_cases` is false when the command line chose only some."""
    new = admission.cell
    if admission.workspace is None:
        return _without_measuring(admission, old, store)
    is_same_machine = old.machine == new.machine
    if is_finished(new, old) and not fresh and (is_same_machine or any_machine):
        new = _with_unselected_cases(new, old)
        kept = replace(
            old,
            definition=new.definition,
            na_tasks=new.na_tasks,
            cases=new.cases,
            code=new.code,  # An older release noticed less.
            remarks=_remarks_when_kept(admission.workspace, new, old),
        )
        store.save_cells([kept])
        return Resumed(Admission(kept))
    if new.case_keys:
        return _resume_lane(admission, old, store, all_cases=all_cases, fresh=fresh)
    goes_on = old.state == "running" and old.reason is None and is_same_machine and _is_same(new, old)
    goes_on &= old.in_looks == new.in_looks
    if not fresh and _is_same(new, old):
        new = replace(new, remarks=(*new.remarks, *_earlier_failure(old)))
    store.save_cells([new], afresh=not goes_on)
    why = None if goes_on or fresh or not old.key else _why_again(new, old)
    return Resumed(replace(admission, cell=new), note=why and f"is measured again, as {why}")


def _why_again(new: Cell, old: Cell) -> str:
    code = sorted({name for digest, name in old.code.items() if digest not in new.code})
    content = [cell.repo_facts and cell.repo_facts.digest for cell in (new, old)]
    causes = {
        f"its code has changed: {', '.join(code)}": code,
        "a file that it names has changed": not _inputs_hold(new, old),
        "this is another machine": old.machine != new.machine,
        f"its version was {', '.join(old.versions)}, and is {', '.join(new.versions)}": old.versions
        != new.versions,
        "the spec now defines it, its task or its scenario in another way": old.definition != new.definition,
        "the repo's content has changed": content[0] != content[1],
        "its install resolved to other packages": old.packages != new.packages,
        "only one of the two runs has a budget": old.in_looks != new.in_looks and _is_same(new, old),
        "other cases are asked": [case.id for case in old.cases] != [case.id for case in new.cases],
        "other runs or sessions are asked for": not is_as_long(new, old),
        "it failed before": old.reason,
    }
    other = "its program, a flag or a case's question or answer has changed"
    return next((cause for cause, holds in causes.items() if holds), other)


def _remarks_when_kept(workspace: Workspace, new: Cell, old: Cell) -> tuple[Remark, ...]:
    """No search finds every file of a user's own tool, so its kept results say that they are old."""
    is_own = new.code or any(map(is_users_own, (workspace, *workspace.members)))
    notes = (each for each in new.remarks if each.kind == "case-note")
    return (*old.remarks_but("unchecked", "case-note", "kept"), *notes, *([Remark("kept")] if is_own else ()))


def _earlier_failure(old: Cell) -> list[Remark]:
    """Or resuming until a tool that crashes now and then gets through would hide the crashes."""
    if old.state != "done" and old.reason:
        return [Remark("retried", {"cause": old.reason})]
    return [each for each in old.remarks if each.kind == "retried"]


def _resume_lane(admission: Admission, old: Cell, store: Store, *, all_cases: bool, fresh: bool) -> Resumed:
    selected = admission.cell
    is_same_way = _ways(selected) == _ways(old) and _inputs_hold(selected, old)
    if not (is_same_way or fresh) and (paid := store.paid_runs(old.name)):
        return Resumed(Admission(replace(selected, state="failed", reason=_OTHER_WAY.format(paid))))
    new = selected if all_cases else _with_unselected_cases(selected, old)
    again = selected.case_keys if fresh else {}
    same = [
        case for case, key in new.case_keys.items() if old.case_keys.get(case) == key and case not in again
    ]
    store.reopen_cell(new, same if is_same_way else [])
    if (most := store.most_runs(new.name)) > new.runs:
        new = replace(new, remarks=(*new.remarks, Remark("surplus-runs", {"most": most, "asked": new.runs})))
        store.save_cells([new])
    return Resumed(replace(admission, cell=new))


def _ways(lane: Cell) -> set[str]:
    return {key.partition(":")[0] for key in lane.case_keys.values()}


def is_finished(new: Cell, old: Cell) -> bool:
    """What a budget left is not the runs and sessions that a spec asks for, but those serve a budget."""
    return old.state == "done" and _is_same(new, old) and (new.in_looks or not old.in_looks)


def is_as_long(new: Cell, old: Cell) -> bool:
    return new.in_looks or (old.runs, old.sessions, old.in_looks) == (new.runs, new.sessions, False)


def extend(admission: Admission, old: Cell) -> Admission:
    """For more sessions under a budget. A cell that can no longer be measured in the same way is left as it is."""
    new = admission.cell
    if admission.workspace is None or not _is_same(new, old) or old.machine != new.machine:
        return Admission(old)
    return replace(admission, cell=replace(old, run=new.run, remarks=old.remarks_but("kept")))


def _is_same(new: Cell, old: Cell) -> bool:
    return bool(new.key) and old.key == new.key and _inputs_hold(new, old)


def _inputs_hold(new: Cell, old: Cell) -> bool:
    return old.inputs.items() <= new.inputs.items() and old.code.keys() <= new.code.keys()


def _without_measuring(admission: Admission, old: Cell, store: Store) -> Resumed:
    """A fetch that fails today is no reason to throw away what was measured. What was paid for always stays."""
    new = admission.cell
    is_same_request = old.definition == new.definition and is_as_long(new, old)
    could_be_kept = admission.blocked and is_same_request and bool(old.key)
    if could_be_kept and old.state == "done":
        unchecked = Remark("unchecked", {"cause": new.reason})
        kept = replace(old, remarks=(*old.remarks_but("unchecked", "kept"), unchecked))
        store.save_cells([kept])
        return Resumed(Admission(kept), note=f"keeps its stored results ({new.reason})")
    if (could_be_kept and old.state == "running") or old.case_keys:
        return Resumed(admission, note=f"keeps what it has stored so far ({new.reason})")
    store.save_cells([new], afresh=True)
    return Resumed(admission)


def _with_unselected_cases(new: Cell, old: Cell) -> Cell:
    """Paid runs of other cases stay, if they were made in the same way."""
    way = _ways(new)
    others = {
        case: key
        for case, key in old.case_keys.items()
        if case not in new.case_keys and key.partition(":")[0] in way
    }
    cases = (*(case for case in old.cases if case.id in others), *new.cases)
    return replace(new, cases=cases, case_keys={**others, **new.case_keys})
