"""A cell's remarks, in words."""

from collections.abc import Mapping

from runner.spec.text import Json
from runner.store.records import Remark

_MOST_NAMED = 5
_LEFT_OUT = {
    "total-rows": "as a spreadsheet's total ({}); remove what is no case",
    "blank-rows": "for lack of anything to ask ({}); remove what is no case",
    "no-judgement": "for lack of anything that was judged relevant ({})",
    "outside-repo": 'for a path that "paths" leaves outside the repo ({})',
    "no-patch": "for lack of a whole patch ({}); check that it is a unified diff",
    "only-new-files": "for a patch that only adds files, which no search can find ({})",
}


def in_words(remark: Remark) -> str:
    facts = remark.facts
    match remark.kind:
        case "absent-files":
            return f"the repo lacks the expected {_some(remark)}; unless a step adds that, check the cases"
        case "case-note":
            return f"{facts['place']['file']}: {case_note(facts)}"
        case "kept":
            return "kept, as no change to your own tool was noticed; --fresh measures it again"
        case "leaked-files":
            return f"a prompt names the expected {_some(remark)}, so an agent need not search; reword it"
        case "no-artifacts":
            paths = ", ".join(facts["paths"])
            return f"no file matched its artifacts ({paths}), so it has no size; check the paths"
        case "overran" | "unfinished":
            return _shortfall(remark)
        case "passable-blind":
            return f"in {facts['task']}, {blind_pass(facts)}"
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


def case_note(facts: Mapping[str, Json]) -> str:
    count, names, meant = facts["count"], facts["names"], facts["meant"]
    listed = ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")
    rows, lines = ("1 row is", "line") if count == 1 else (f"{count:,} rows are", "lines")
    cases = rows.replace("row", "case")
    if why := _LEFT_OUT.get(facts["kind"]):
        return (
            f"{cases if facts['kind'] == 'no-judgement' else rows} left out {why.format(f'{lines} {listed}')}"
        )
    match facts["kind"]:
        case "other-repos":
            advice = f'did you mean "{meant}"?' if meant else 'add the repo, or choose rows with "where"'
            return f"{cases} left out, as the matrix does not give the scenario the repo {listed}; {advice}"
        case "no-commit":
            return (
                f"{cases} left out, as {facts['repo']} has no commit {listed};"
                ' check "repo_commit", and that the clone is not shallow'
            )
        case "patch-misfit":
            return (
                f"{cases} left out, as the patch does not apply to {facts['repo']} ({listed});"
                ' give each the "repo_commit" that its patch was made on'
            )
        case "unknown-queries":
            return (
                f"{rows} left out, as no query has the id {listed}; check that the two files belong together"
            )
        case "commit-as-note":
            return (
                f'"repo_commit" ({listed}) names no commit of {facts["repo"]}, so it is a plain input, and'
                f" {cases} asked on the repo as it is; to ask on a commit, give the repo a history that has it"
            )
        case "unread-answers":
            return (
                f'"{listed}" is not read as an expectation, in {count:,} case(s) that state none;'
                f' if it holds the right answers, name it "{meant}" or "expect.contains", or map it with "fields"'
            )
    return (
        f"{count:,} file(s) of cases left out of the copies of {facts['repo']} ({listed}), where a search would"
        ' find the questions; move them out of the repo, or list them under its "exclude"'
    )


def blind_pass(facts: Mapping[str, Json]) -> str:
    if facts["reply"] == "newest":
        return "naming the file that changed last would pass, as no verify step asks for touch.absent"
    biggest = "the biggest file" if facts["files"] == 1 else f"the {facts['files']} biggest files"
    replies = {
        "nothing": "an empty reply",
        "echo": "an echo of the question",
        "every-file": "a list of every file",
    }
    return f"{replies.get(facts['reply'], f'naming {biggest}')} would pass {facts['passed']} of {facts['tried']} cases"


def _shortfall(remark: Remark) -> str:
    facts, seconds = remark.facts, f"{remark.facts['seconds']:,.1f} s"
    if remark.kind == "overran":
        return f'its step "{facts["step"]}" takes more than the {seconds} that the budget could give it'
    return f"the budget left {facts['left']:,} of its calls, which need about {seconds}"


def _some(remark: Remark) -> str:
    found = remark.facts["found"]
    named = ", ".join(f'{path} (case "{case}")' for case, path in found[:_MOST_NAMED])
    return named + (f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else "")
