"""A cell's remarks, in words."""

from runner.store.records import Remark

_MOST_NAMED = 5


def in_words(remark: Remark) -> str:
    facts = remark.facts
    match remark.kind:
        case "absent-files":
            return f"the repo lacks the expected {_some(remark)}, so no backend can be right; check the cases"
        case "leaked-files":
            return f"a prompt names the expected {_some(remark)}, so an agent need not search; reword it"
        case "no-artifacts":
            paths = ", ".join(facts["paths"])
            return f"no file matched its artifacts ({paths}), so it has no size; check the paths"
        case "retried":
            return f"it was measured again after an attempt that failed: {facts['cause']}"
        case "surplus-runs":
            return (
                f"some cases have {facts['most']} runs, not {facts['asked']};"
                " earlier runs were paid for, so they stay and count"
            )
        case "unchecked":
            return (
                "these results are from an earlier run, and could not be checked against today's tool and repo: "
                f"{facts['cause']}"
            )
        case "sentence":
            return str(facts["text"])


def _some(remark: Remark) -> str:
    found = remark.facts["found"]
    named = ", ".join(f'{path} (case "{case}")' for case, path in found[:_MOST_NAMED])
    return named + (f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else "")
