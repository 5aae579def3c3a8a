"""Sets a cell against what the result folder already holds of it."""

from dataclasses import dataclass, replace

from runner.execute.admission import Admission
from runner.store.records import Cell
from runner.store.writer import Store


@dataclass(frozen=True)
class Resumed:
    admission: Admission  # With no workspace if nothing is left to measure.
    kept: bool = False  # It was done before this run.
    note: str | None = None


def resume(admission: Admission, old: Cell, store: Store, *, all_cases: bool, any_machine: bool) -> Resumed:
    """Stores the cell as it now stands. `all_cases` is false when the command line chose only some."""
    new = admission.cell
    holds_results = bool(old.case_keys) or (bool(old.key) and old.state in ("done", "running"))
    if admission.blocked and holds_results and (old.definition == new.definition or old.case_keys):
        # A fetch that fails today is no reason to throw away what was measured, or paid for.
        is_done = old.state == "done" and old.definition == new.definition
        return Resumed(
            Admission(old if is_done else new), is_done, f"keeps its stored results ({new.reason})"
        )
    is_same_machine = old.machine == new.machine
    if is_finished(new, old) and (is_same_machine or any_machine):
        new = _with_unselected_cases(new, old)
        kept = replace(old, definition=new.definition, na_tasks=new.na_tasks, cases=new.cases)
        store.save_cells([kept])
        return Resumed(Admission(kept), kept=True)
    if new.case_keys:
        new = new if all_cases else _with_unselected_cases(new, old)
        store.reopen_cell(
            new, [case for case, key in new.case_keys.items() if old.case_keys.get(case) == key]
        )
    else:
        goes_on = holds_results and is_same_machine and old.key == new.key and old.reason is None
        store.save_cells([new], afresh=not goes_on)
    return Resumed(replace(admission, cell=new))


def is_finished(new: Cell, old: Cell) -> bool:
    return old.state == "done" and bool(new.key) and old.key == new.key


def _with_unselected_cases(new: Cell, old: Cell) -> Cell:
    """Paid runs of other cases stay, if they were made in the same way."""
    way = {key.partition(":")[0] for key in new.case_keys.values()}
    others = {
        case: key
        for case, key in old.case_keys.items()
        if case not in new.case_keys and key.partition(":")[0] in way
    }
    cases = (*(case for case in old.cases if case.id in others), *new.cases)
    return replace(new, cases=cases, case_keys={**others, **new.case_keys})
