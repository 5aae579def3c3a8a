"""The site's pages. Each run's own page and its tools' cards are the report's; the rest joins them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from runner.audit.changes import Side
from runner.publish.downloads import Download
from runner.publish.file_names import file_name
from runner.publish.history import Track
from runner.publish.moves import LEAST_SCORE_STEP
from runner.publish.runs import PublishedRun, current
from runner.publish.timeline import Timeline, news, timeline
from runner.report.document import Report
from runner.report.page import html, links
from runner.report.page.drawing import shortened
from runner.spec.backend import Backend
from runner.stats.estimates import TIE_MARGIN
from runner.store.records import Machine
from runner.tables import formats

_MENU = {
    "index.html": "Results",
    "tools.html": "Tools",
    "history.html": "History",
    "method.html": "Method",
    "downloads.html": "Data",
}


class Pages:
    """Takes the runs newest first, one at a time, so that only one report is held at once."""

    def __init__(self, site: Path, runs: Sequence[PublishedRun], tracks: Sequence[Track]) -> None:
        self._site, self._runs = site, runs
        self._current = current(runs, tracks)
        self._timelines = [timeline(track) for track in tracks if track.points[1:]]
        self._addresses = {run.samples: run.address for run in runs}
        self._decisions: dict[PublishedRun, tuple[Markup, Sequence[str]]] = {}
        self._downloads: dict[PublishedRun, Sequence[Download]] = {}
        self._methods: dict[PublishedRun, list[tuple[str, Markup]]] = {}
        self._cards: dict[str, list[tuple[PublishedRun, Markup | None]]] = defaultdict(list)
        self._tools: dict[str, tuple[Backend, PublishedRun]] = {}
        self._environment = html.environment()
        self._environment.filters.update(
            day=lambda started: started[:10],
            moment=lambda started: f"{started[:10]} {started[11:16]}",
            machine=_machine,
            listing=formats.listing,
            shortened=shortened,
            written=formats.write,
        )
        self._shell = html.shell(self._environment.get_template("site/site.css").render())

    def add(self, run: PublishedRun, page: html.Page, report: Report, downloads: Sequence[Download]) -> None:
        self._downloads[run] = downloads
        for name, text in page.site_files(self._menu("../../", run=run)):
            self._write(run.address + name, text)
        if self._current == [run]:
            self._write("index.html", page.index(self._menu("", "index.html", run), run.address))
        if run in self._current:
            self._decisions[run] = page.decision(f"{run.address}index.html"), report.warnings
            self._methods[run] = [(each.title, page.chapter(each)) for each in report.methodology]
        for name in dict.fromkeys((*page.backends, *run.versions)):
            # A tool that no current run has keeps its last card.
            if run in self._current or name not in self._cards:
                card = page.card(name, f"../{run.address}index.html") if name in page.backends else None
                self._cards[name].append((run, card))
            self._tools.setdefault(name, (run.backend(name), run))

    def finish(self) -> None:
        if self._current[1:]:
            self._page("index.html", "benchmarks", "Which tool to use", decisions=self._decisions)
        tools = sorted(self._tools.values(), key=lambda each: (each[0].family.lower(), each[0].name))
        self._page("tools.html", "tools", "Tools", tools=tools)
        self._page("history.html", "history", "History", runs=self._runs, news=news(self._timelines))
        limits = {"score_step": LEAST_SCORE_STEP, "token_step": f"{TIE_MARGIN:.0%}"}
        self._page("method.html", "method", "Method", methods=self._methods, **limits)
        self._page("downloads.html", "downloads", "Data", downloads=self._downloads)
        histories: dict[str, list[Timeline]] = defaultdict(list)
        for each in self._timelines:
            if each.lines[1:]:
                histories[each.backend].append(each)
        for name, cards in self._cards.items():
            self._page(_tool(name), "tool", name, cards=cards, timelines=histories[name])

    def _page(self, name: str, template: str, title: str, **facts: object) -> None:
        root = "../" * name.count("/")

        def evidence(side: Side, case: str | None = None) -> str:
            fragment = links.samples(*side.series.cell.name, side.series.task, case)
            return f"{root}{self._addresses[side.samples]}index.html{fragment}"

        text = self._environment.get_template(f"site/{template}.html.jinja").render(
            heading=title,
            menu=self._menu(root, name),
            root=root,
            tool=lambda backend: root + _tool(backend),
            evidence=evidence,
            **self._shell,
            **facts,
        )
        self._write(name, text)

    def _menu(self, root: str, here: str = "", run: PublishedRun | None = None) -> Markup:
        template = self._environment.get_template("site/menu.html.jinja")
        is_superseded = run is not None and run not in self._current
        return Markup(
            template.render(items=_MENU, root=root, here=here, run=run, is_superseded=is_superseded)
        )

    def _write(self, name: str, text: str) -> None:
        (self._site / name).parent.mkdir(parents=True, exist_ok=True)
        (self._site / name).write_bytes(text.encode(errors="replace"))


def _tool(backend: str) -> str:
    return f"tools/{file_name(backend)}.html"


def _machine(machine: Machine) -> str:
    return f"{machine.cpu}, {formats.count(machine.cores, 'core')} (machine {machine.id[:6]})"
