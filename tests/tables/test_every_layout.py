"""Every layout that validates is drawn."""

import json
import math
import random
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import get_args

import pytest
from stores import Bench, calls

from runner.documents import yaml_file
from runner.load.layout import LayoutNames, build_section, check_section
from runner.report.assemble import analyse, layout_chapters
from runner.report.markdown import to_markdown
from runner.report.method.in_use import as_written
from runner.report.method.methodology import methodology
from runner.report.page.html import to_html
from runner.results.samples import load_samples
from runner.spec.agent import Agent, Lane
from runner.spec.backend import Action, Backend, VersionProbe
from runner.spec.case import Expect
from runner.spec.layout import DIMENSIONS, Calls, Format
from runner.spec.metrics import METRICS
from runner.spec.text import Template
from runner.store.reader import open_results
from runner.store.records import AgentFacts
from runner.tables.model import Cause
from runner.tables.wording.entries import lacking

NAMES = [name.replace("@K", "@2") for name in METRICS] + ["engine_ms"]
STATISTICS = [None, *dict.fromkeys(name for metric in METRICS.values() for name in metric.statistics)]
KNOWN = LayoutNames(
    *(frozenset(names.split()) for names in ("ask", "r s", "tool lane", "find", "engine_ms", "kind"))
)
NUMBERS = {
    "precision": 0.5, "recall": 1, "hit_rank": 2, "found": 2, "cpu_ms": 1, "peak_rss_bytes": 1 << 20,
    "artifact_bytes": 9, "expect": Expect(("a.py",)), "paths": ("a.py",), "metrics": {"engine_ms": 1},
    "scores": {"dead_paths": 0},
}  # fmt: skip


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Two tools and two lanes, with each kind of outcome among them."""
    bench = Bench(tmp_path_factory.mktemp("results"))
    bench.scenario("ask", agent=Agent("m"))
    bench.backend("tool", metrics={"engine_ms": "(.*)"})
    warmups = calls("a", 9, warmup=True, first=True, **NUMBERS)
    bench.cell("tool", warmups + [s for case in "abc" for s in calls(case, 1, 2, 3, **NUMBERS)])
    crash = calls("c", 1, grade=None, status="error", reason="exit 9", accepted=False)
    bench.cell("flaky", calls("a", 2, first=True, reply_bytes=0) + calls("b", 1, grade="empty") + crash)
    for name, endings in (("lane", ["answered"] * 3), ("capped-lane", ["turn-cap"])):
        tasks = {"find": Action(prompt=Template("Find it."))}
        bench.backends[name] = Backend(name, name, VersionProbe(()), tasks, lane=Lane())
        facts = (AgentFacts(ending, 9, 0, 0, 1, 0.5, 2, {"read": 1}, 0, 0, 0, False) for ending in endings)
        bench.cell(
            name, [calls(case, 5, agent=each, **NUMBERS)[0] for case, each in zip("abc", facts, strict=False)]
        )
    bench.cell("tool", calls("a", 1, grade=None), repo="s")
    bench.cell("flaky", repo="s", state="na", reason="too large")
    bench.cell("lane", repo="s", state="running")
    bench.write()
    with open_results(bench.folder) as results:
        yield load_samples(results)


def valid(sections):
    nodes = yaml_file.parse(json.dumps(sections), yaml_file.origin_of(Path("layout.yaml")), [])
    return [build_section(node) for node in nodes if not check_section(node, KNOWN)]


def given(**keys):
    return {key: value for key, value in keys.items() if value}


@pytest.mark.parametrize("metric", NAMES)
def test_each_metric_with_each_statistic_calls_per_session_and_interval(samples, metric):
    table = {"where": {"repo": "r"}, "rows": "backend", "baseline": "lane", "metric": metric}
    choices = product(STATISTICS, (None, *get_args(Calls)[1:]), (False, True), (False, True))
    layout = valid(
        [{"table": table | given(statistic=s, calls=c, per_session=p, interval=i)} for s, c, p, i in choices]
    )
    chapters = list(layout_chapters(samples, layout))
    # The method's checks of fairness read the layout too.
    assert methodology(as_written(replace(samples.results.spec, reports=tuple(layout))))
    entries = [entry for chapter in chapters for *_, entry in chapter.grids[0].placed()]
    assert len(chapters) == len(layout) > 0
    assert all(entry.value is None or math.isfinite(entry.value) for entry in entries)
    assert all((entry.state == "na") == bool(entry.cause) for entry in entries)


def any_section(rng):
    dimensions = rng.sample([*DIMENSIONS, "case.kind"], 4)

    def value(name):
        metric = rng.choice(NAMES)
        statistics = METRICS.get(metric, METRICS["wall_ms"]).statistics
        return given(
            name=name,
            metric=metric,
            statistic=statistics and rng.choice(statistics),
            calls=statistics and rng.choice(get_args(Calls)),
            interval=statistics and rng.random() < 0.5,
            per_session=statistics and rng.random() < 0.3,
            baseline=rng.choice([None, "tool", "lane"]),
            columns=dimensions[3:] * (rng.random() < 0.4),
            format=rng.choice([None, *get_args(Format)]),
            optional=rng.random() < 0.3,
            where=rng.choice(
                [{}, {}, {"backend": "tool"}, {"repo": "s"}, {"case.kind": "a"}, {"case": "none"}]
            ),
        )

    values = [value("a"), value("b"), *[{"name": "c", "formula": "a / b"}] * (rng.random() < 0.3)]
    table = given(
        values=values, rows=dimensions[: rng.randint(1, 2)], each=dimensions[2:3] * (rng.random() < 0.3)
    )
    chart = {"kind": rng.choice(["intervals", "distribution", "scatter", "lines"]), "x": values[-1]["name"]}
    chart |= {"y": "a"} if chart["kind"] in ("scatter", "lines") else {}
    return given(table=table, chart=chart if rng.random() < 0.5 else None)


def test_any_dimensions_filters_formulas_and_charts(samples):
    rng = random.Random(0)
    layout = valid([any_section(rng) for _ in range(400)])
    report = analyse(samples, layout)
    assert len(report.chapters) > 150
    assert to_markdown(report).count("\n|---") + to_markdown(report).count("\n|:--") >= len(report.chapters)
    assert to_html(report, samples).count("<table") >= len(report.chapters)


def test_every_cause_has_its_words():
    assert all(lacking(cause, "x").reason for cause in get_args(Cause))


@pytest.mark.parametrize("name", ["dead_paths", "ready_ms", "file_recall"])
def test_a_backends_own_metric_keeps_a_name_that_was_added_later(bench, name):
    bench.backend("x", metrics={name: "(.*)"})
    bench.cell("x", calls("a", 1, 1, 1, metrics={name: 7}, scores={name: 0.5}))
    section = {
        "table": {
            "rows": "backend",
            "values": [{"metric": name, "statistic": "p50"}, {"statistic": "geomean"}],
        },
        "chart": {"kind": "distribution"},
    }
    (node,) = yaml_file.parse(json.dumps([section]), yaml_file.origin_of(Path("layout.yaml")), [])
    assert check_section(node, replace(KNOWN, metrics=frozenset([name]))) == []
    bench.write()
    with open_results(bench.folder) as results:
        ((grid,),) = (
            chapter.grids for chapter in layout_chapters(load_samples(results), [build_section(node)])
        )
    assert (grid.columns[0].heading, grid.rows[0].entries[0].value) == (f"p50 {name} (self-reported)", 7)
    assert set(grid.plots[0].points[0].quantiles) == {7}
    assert grid.rows[0].entries[1].value != 7
