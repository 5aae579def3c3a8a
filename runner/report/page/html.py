"""A report as a page that asks for nothing from elsewhere.

The index holds the first screen. What lies behind it is in named parts, which the script opens when a view needs
them. A single file carries them compressed, and a site keeps each in a file of its own.
"""

import base64
import bisect
import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, ClassVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup

from runner.report.chapters.appendix import NA_LEGEND
from runner.report.decision.by_job import heat
from runner.report.document import Chapter, Decision, Report
from runner.report.exports.table_files import to_csv, to_json
from runner.report.page import answers, cards, drawing, evidence, filters, links
from runner.report.page.data import FIGURES_IN_A_PART, PageData, Part
from runner.report.wording import na_legend, na_marks, one_line, remarks, with_mark
from runner.results.samples import Samples
from runner.shipped import ROOT
from runner.spec.text import Json
from runner.tables import formats
from runner.tables.model import Entry, Grid

_TEMPLATES = ROOT / "reports" / "templates"
_SCRIPTS = ("parts", "replies", "evidence", "tables", "exports", "compare", "views")
_COLOURS = 10  # As many as the style sheet has.
# Where the style sheet's shades meet: for a share, and for a difference of shares.
_HEATS = (0.2, 0.4, 0.6, 0.8, 0.95)
_GAINS = (-0.25, -0.045, 0.045, 0.2, 0.4)
_MOST_OPEN_CELLS = 500  # Of a layout's tables. Further sections start folded.


class _Compiled(BytecodeCache):
    """Each page has filters of its own, and compiling the templates takes longer than drawing a small one."""

    _code: ClassVar[dict[str, bytes]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


def to_html(report: Report, samples: Samples) -> str:
    return Page(report, samples).single_file()


def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        autoescape=True,
        bytecode_cache=_Compiled(),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(line=one_line, remarks=remarks, counted=formats.count, shortened=drawing.shortened)
    return made


def shell(extra_css: str = "", script: str = "", *, loads_parts: bool = False) -> dict[str, str]:
    """What base.html.jinja needs. Its policy allows this style and script, and no other."""
    style = _read("page.css") + extra_css
    scripts = (_digest(script) if script else "'none'") + " 'self'" * loads_parts
    allowed = f"style-src {_digest(style)}; script-src {scripts}; img-src data:"
    return {"policy": f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'", "style": style}


class Page:
    def __init__(self, report: Report, samples: Samples, contact: str = "") -> None:
        self._report, self._samples, self._contact = report, samples, contact
        whole = report.decision
        self._options = filters.options(samples, whole) if whole else {}
        self._scopes = _scopes(whole, self._options) if whole else {}
        self._choices = {
            each: title for scope in self._scopes.values() for each, title in scope.titled.items()
        }
        self._choice_parts = {each: f"choice-{number}" for number, each in enumerate(self._choices)}
        jobs = (job for scope in self._scopes.values() for job in scope.jobs)
        self._about = {each: job.about for job in jobs for each in job.every_choice}
        titled = list(self._titled())
        self._data = PageData(samples, titled)
        self._marks = na_marks((grid for _, grid in titled), report.na_marks)
        self._environment = cache(self._make_environment)

    @property
    def backends(self) -> list[str]:
        """Those that have a card."""
        return list(self._answers)

    def single_file(self) -> str:
        gathered = evidence.gather(self._samples)
        packed = {
            name: base64.b64encode(zlib.compress(_json(content).encode())).decode()
            for name, content in self._parts(gathered)
        }
        held = _held(gathered, "commands and replies" if self._samples.results.holds_replies else "commands")
        return self._index(Markup(), None, stored=Markup(_json(packed)), held=held)

    def index(self, menu: Markup | None = None, base: str = "") -> str:
        """`base` leads from where this is put to the folder that holds `parts`."""
        return self._index(menu or Markup(), base, stored=None, held="")

    def site_files(self, menu: Markup | None = None, base: str = "") -> Iterator[tuple[str, str]]:
        """Parts are scripts, since a page that is opened from a disk may load nothing else."""
        yield "index.html", self.index(menu, base)
        for name, content in self._parts(None):
            yield f"parts/{name}.js", f'receive("{name}",{_json(content)})\n'
        for number, (chapter, is_open) in enumerate(self._chapters, 1):
            if not is_open:
                body = self._macro("chapter", "body")(chapter, 3)
                yield f"parts/section-{number}.js", f'receive("section-{number}",{_json(body)})\n'

    def card(self, backend: str, page_url: str | None = None) -> Markup:
        """With `page_url`, for another page: it needs no script, and its links lead there."""
        assert self._report.decision
        card = cards.card(self._samples, self._report.decision, backend, self._answers[backend])
        contact = self._contact or self._samples.results.spec.author
        entries = (entry for row in card.standing.rows for entry in row.entries)
        reasons = {entry.reason for entry in entries}
        legend = na_legend({why: mark for why, mark in self._marks.items() if why in reasons})
        return Markup(self._macro("card", "card", page_url)(card, contact, legend))

    def decision(self, page_url: str) -> Markup:
        """The tools to use, for another page."""
        whole = self._report.decision
        return Markup(self._macro("decision", "jobs", page_url)(whole) if whole else "")

    def chapter(self, chapter: Chapter) -> Markup:
        """For another page. Its figures open nothing."""
        return Markup(self._macro("chapter", "body", "")(chapter, 3))

    def _titled(self) -> Iterator[tuple[str, Grid]]:
        report = self._report
        for scope in self._scopes.values():
            yield from ((scope.BY_JOB, grid) for grid in (scope.by_job, scope.against) if grid)
        for choice, title in self._choices.items():
            yield from ((title, grid) for grid in (choice.grid, choice.others))
        yield from (
            (each.title, grid) for each in (*report.chapters, *report.overview) for grid in each.grids
        )

    @cached_property
    def _answers(self) -> dict[str, list[answers.Answers]]:
        if not self._report.decision:
            return {}
        alone = (scope for repos, scope in self._scopes.items() if len(repos) == 1)
        return answers.by_backend(self._samples, self._report.decision, alone)

    @cached_property
    def _chapters(self) -> list[tuple[Chapter, bool]]:
        """Each with whether it starts open."""
        report, room, found = self._report, _MOST_OPEN_CELLS, []
        for chapter in (*report.chapters, *report.overview):
            size = sum(len(grid.rows) * len(grid.columns) for grid in chapter.grids)
            found.append((chapter, size <= room))
            room -= size if size <= room else 0
        rest = (*report.appendix, *report.methodology, *report.page_only)
        return [*found, *((each, False) for each in rest if each.title != NA_LEGEND)]

    def _index(self, menu: Markup, base: str | None, **values: Any) -> str:
        script = '"use strict";\n' + "".join(_read(f"{name}.js") for name in _SCRIPTS)
        report = self._report
        return (
            self._environment(None)
            .get_template("page/index.html.jinja")
            .render(
                **shell(script=script, loads_parts=base is not None),
                **values,
                script=script,
                report=report,
                menu=menu,
                base=base,
                options=self._options,
                scopes=list(self._scopes),
                backends=self.backends,
                holds_replies=self._samples.results.holds_replies,
                rivals=_rivals(report.decision) if report.decision else [],
                chapters=self._chapters,
                of_layout=len(report.chapters) + len(report.overview),
                legend=na_legend(self._marks),
                in_a_part=FIGURES_IN_A_PART,
                figures=len(self._data),
            )
        )

    def _parts(self, gathered: evidence.Evidence | None) -> Iterator[Part]:
        for number, scope in enumerate(self._scopes.values()):
            if number:
                yield (
                    f"scope-{number}",
                    [self._macro("decision", name)(scope) for name in ("jobs", "heat", "picker")],
                )
            if scope.against:
                yield f"against-{number}", self._macro("decision", "heat_table")(scope, scope.against)
        for choice, title in self._choices.items():
            yield (
                self._choice_parts[choice],
                self._macro("decision", "field")(choice, title, self._about[choice]),
            )
        for number, backend in enumerate(self.backends):
            yield f"card-{number}", self.card(backend)
        yield from answers.parts(self._answers, self._data.number)
        yield from self._data.parts(gathered)
        yield "files", {"csv": to_csv(self._report), "json": to_json(self._report)}

    def _macro(self, template: str, name: str, page_url: str | None = None) -> Any:
        return getattr(self._environment(page_url).get_template(f"page/{template}.html.jinja").module, name)

    def _make_environment(self, page_url: str | None) -> Environment:
        backends = dict.fromkeys(series.cell.backend for series in self._samples.series)
        colours = {name: f"c{place % _COLOURS}" for place, name in enumerate(backends)}
        made = environment()
        made.filters.update(
            describe=drawing.describe,
            bars=drawing.bars,
            field=drawing.field,
            number=self._data.number if page_url != "" else lambda _: None,
            marked=partial(with_mark, marks=self._marks),
            without=_without,
            heat=partial(_shade, _HEATS),
            gain=partial(_shade, _GAINS),
            colour=lambda backend: colours.get(backend, "c0"),
            percent=lambda share: f"{share:.2%}",
            json=_json,
            part=self._choice_parts.get,
        )
        made.globals.update(
            most_points=drawing.MOST_POINTS,
            links=links,
            filters=filters,
            page_url=page_url,
            carded=set(self.backends),
        )
        return made


def _scopes(whole: Decision, options: dict[str, list[filters.Option]]) -> dict[tuple[str, ...], Decision]:
    """The decision for all repos, and then for each set of them that a filter can choose."""
    every = tuple(dict.fromkeys(repo for job in whole.jobs for repo in job.verdicts.repos))
    chosen = (tuple(option.of["repo"]) for name in ("repo", "language") for option in options.get(name, ()))
    return {every: whole} | {repos: whole.on(repos) for repos in dict.fromkeys(chosen) if repos != every}


def _rivals(whole: Decision) -> list[str]:
    """The two that a head to head starts with: the first choice and the baseline, if there are such."""
    first = whole.jobs[0].choices[0]
    rows = (first.tool, first.baseline, first.runner_up, *whole.by_job.rows)
    return list(dict.fromkeys(row.key[0] for row in rows if row))[:2]


def _without(entry: Entry, kind: str) -> Entry:
    return replace(entry, marks=tuple(mark for mark in entry.marks if mark.kind != kind))


def _shade(edges: Sequence[float], entry: Entry) -> str:
    value = heat(entry)
    return "" if value is None else f"heat{bisect.bisect(edges, value)}"


def _json(content: Json) -> str:
    return json.dumps(content, separators=(",", ":"))


def _read(name: str) -> str:
    return (_TEMPLATES / "page" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _held(gathered: evidence.Evidence, texts: str) -> str:
    shown = sum(map(len, gathered.records.values()))
    cut = sum(excerpt.cut_bytes > 0 for excerpt in gathered.texts.values())
    losses = (
        (gathered.samples_left_out, "sample", "left out"),
        (gathered.texts_left_out, "text", "left out"),
        (cut, "long text", "cut short"),
    )
    missing = "; ".join(f"{formats.count(number, noun)} {fate}" for number, noun, fate in losses if number)
    held = f"This page holds {formats.count(shown, 'sample')}, with their {texts}."
    return f"{held} To keep it small: {missing}." if missing else f"{held} Nothing was left out."
