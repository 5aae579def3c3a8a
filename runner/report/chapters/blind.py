"""What a tool could score without looking anything up."""

from collections import defaultdict
from collections.abc import Iterator

from runner.report.document import Chapter, text_grid
from runner.report.remarks import blind_pass
from runner.results.samples import Samples, Series
from runner.results.selection import answers, arrange, whole
from runner.spec.scenario import gives_away
from runner.tables.verdicts import TaskVerdicts

_Question = tuple[str, str, str]  # Task, scenario, repo.
_TEXT = (
    "A blind control looks nothing up: it names the biggest files, say, or repeats the question. What the best"
    " one gets right, the cases give away. Controls never win or rank."
)


def best_controls(samples: Samples) -> Iterator[Chapter]:
    lines = [
        (
            f"{task} in {scenario}",
            repo,
            f"{_right(best)}/{len(best.cases)}",
            best.backend.name if _right(best) else "",
        )
        for (task, scenario, repo), best in _best(samples).items()
    ]
    if lines:
        grid = text_grid("", ("task", "repo", "right", "by the control"), lines)
        yield Chapter("What the best blind control scores", (_TEXT,), grids=(grid,))


def in_words(samples: Samples, task: TaskVerdicts) -> Iterator[str]:
    """The best control on this task, if it got any case right."""
    controls = tuple(name for name, backend in samples.results.spec.backends.items() if backend.blind)
    arranged = arrange(samples.series, {**task.where, "backend": controls}, ("backend",))
    scores = [(name, *answers(slices)) for (name,), slices in arranged.items()]
    name, right, asked = max(scores, key=lambda score: score[1], default=("", 0, 0))
    if right:
        yield f"The best blind control, {name}, looks nothing up and gets {right} of {asked} right."


def passable(samples: Samples) -> dict[Series, str]:
    """The series whose cases a control passed too often, or a blind reply would have, with what was seen."""
    controls, seen = _best(samples), {}
    for series in samples.series:
        task, scenario, repo = question = series.task, series.cell.scenario, series.cell.repo
        guesses = (each.facts for each in series.cell.remarks if each.kind == "passable-blind")
        how = next((blind_pass(facts) for facts in guesses if facts["task"] == task), None)
        # On one case, a control's pass is luck.
        if (
            (best := controls.get(question))
            and _right(best) > 1
            and gives_away(_right(best), len(best.cases))
        ):
            how = f"{best.backend.name} passed {_right(best)} of {len(best.cases)} cases"
        if how:
            seen[series] = f"{task} in {scenario} on {repo} ({how})"
    return seen


def _best(samples: Samples) -> dict[_Question, Series]:
    controls: dict[_Question, list[Series]] = defaultdict(list)
    for series in samples.series:
        if series.backend.blind and series.has_samples and whole(series).was_run:
            controls[series.task, series.cell.scenario, series.cell.repo].append(series)
    return {question: max(every, key=_right) for question, every in controls.items()}


def _right(series: Series) -> int:
    return answers([whole(series)])[0]
