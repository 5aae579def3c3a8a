"""The weight of a published site's first screen, and how soon its filters answer, in Chromium on loopback.

Usage: python benchmarks/published_site.py [DIR...] [--site SITE]

Without result folders it makes up one of the full run's size, in which the baseline and a quarter of the
other backends do each scenario on every repo. SITE keeps what is published. Without folders,
a site that is already there is measured as it is.
"""

import argparse
import random
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from harness import BENCH_RUN, Figure, cost_of, show, write_spec
from playwright.sync_api import Browser, Response, sync_playwright

from runner.grade.grading import RULES
from runner.load.loader import load_spec
from runner.spec.case import Case, Expect
from runner.store.records import Cell, Machine, RepoFacts, Run, Sample, Session
from runner.store.writer import open_store

BACKENDS, REPOS, SCENARIOS, CASES, SESSIONS = 45, 8, 25, 18, 3  # 129,600 samples.
LANGUAGES = ("python", "go", "rust", "java", "typescript")
ROUNDS = 3
MOST_OPTIONS = 8
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# From the change until the frame that shows its result has been drawn.
CHOOSE = """async (select, index) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const began = performance.now();
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change", { bubbles: true }));
  do await frame(); while (document.querySelector("main").ariaBusy === "true");
  return performance.now() - began;
}"""


def made_up(folder: Path) -> Path:
    tasks = {f"task-{n}": {"title": f"Finding the things of kind number {n}"} for n in range(SCENARIOS)}
    actions = {task: {"run": ["tool", task, "{{ case.query }}"]} for task in tasks}
    cases = [{"id": f"case-{n}", "query": f"name_{n}", "expect": {"files": [_file(n)]}} for n in range(CASES)]
    named: dict[str, dict[str, object]] = {
        "repos": {
            f"repository-{n}": {"source": {"pypi": f"package-{n}==1.0", "sha256": "0" * 64}}
            for n in range(REPOS)
        },
        "backends": {
            f"search-tool-{n}": {"version": {"run": ["tool"]}, "tasks": actions, "baseline": n == 0}
            for n in range(BACKENDS)
        },
        "scenarios": {
            f"asking-{task}": {
                "measure": [task],
                "cases": cases,
                "warmup": 0,
                "runs": 1,
                "sessions": SESSIONS,
            }
            for task in tasks
        },
    }
    baseline, *rivals = named["backends"]
    matrix = [
        {"scenarios": [name], "repos": list(named["repos"]), "backends": [baseline, *rivals[n % 4 :: 4]]}
        for n, name in enumerate(named["scenarios"])
    ]
    spec = load_spec(write_spec(folder / "made-up.yaml", {**named, "tasks": tasks, "matrix": matrix}))
    chance = random.Random(0)
    with open_store(folder / "results") as store:
        machine = Machine("made-up", "Linux", "No CPU", 2, 8 << 30, "3.11")
        store.add_run(Run(1, "2026-01-01T00:00:00Z", ("bench-run",), "0", machine, flags={}), spec)
        cells = []
        for scenario, repo, backend in spec.cells():
            language = LANGUAGES[list(spec.repos).index(repo) % len(LANGUAGES)]
            facts = RepoFacts(f"pypi: {repo}", repo, 1000, 1 << 20, language)
            asked = spec.scenarios[scenario].cases
            cells.append(Cell(scenario, repo, backend, "done", 1, version="1", repo_facts=facts, cases=asked))
        store.save_cells(cells)
        for cell in cells:
            for sample in _samples(spec.scenarios[cell.scenario].measure[0].name, cell.cases, chance):
                store.add_sample(cell.name, sample, save_now=False)
        for number in range(1, SESSIONS + 1):
            store.finish_session({cell.name: Session(number, str(number)) for cell in cells}, ())
        store.save_spec(spec, spec.cells())
    return folder / "results"


def _file(number: int) -> str:
    return f"src/package/module_{number}.py"


def _samples(task: str, cases: tuple[Case, ...], chance: random.Random) -> Iterator[Sample]:
    skill, ms = chance.random(), chance.lognormvariate(3, 1.5)
    for number, case in enumerate(cases):
        is_right = chance.random() < skill
        path = _file(number if is_right else number + 1)
        reply = "".join(f"{path}:{n}: {chance.randbytes(16).hex()}\n" for n in range(chance.randint(1, 30)))
        for session in range(1, SESSIONS + 1):
            yield Sample(
                task, case.id, session, 1, False, "ok", rules=RULES, round=1, batch=str(session), first=True,
                grade="exact" if is_right else "wrong", accepted=is_right, precision=is_right, recall=is_right,
                wall_ms=ms * chance.lognormvariate(0, 0.1), reply_bytes=len(reply), command=f"tool {task} {case.id}",
                raw_reply=reply.encode(), reply=reply, expect=Expect((_file(number),)), paths=(path,),
            )  # fmt: skip


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(site: Path) -> Iterator[str]:
    """With no compression, which a host would add."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def first_screen(browser: Browser, url: str) -> Figure:
    responses: list[Response] = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("response", lambda response: responses.append(response))
        page.goto(url, wait_until="networkidle")
        size = sum(len(response.body()) for response in responses)
    return Figure("The first screen, KB", size / 1000, f"{len(responses)} of the site's files", 500)


def filters(browser: Browser, url: str) -> Iterator[Figure]:
    """Each round has an empty cache, so every choice loads what it needs."""
    times: dict[str, dict[int, list[float]]] = {}
    for _ in range(ROUNDS):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url, wait_until="networkidle")
            for select in page.locator("select[id^=filter-]").all():
                own = times.setdefault((select.get_attribute("id") or "").removeprefix("filter-"), {})
                for index in [*range(1, select.locator("option").count())[:MOST_OPTIONS], 0]:
                    own.setdefault(index, []).append(select.evaluate(CHOOSE, index))
    if not times:
        sys.exit(f"{url} has no filter; name the results of one spec")
    for name, own in times.items():
        medians = list(map(median, own.values()))
        detail = f"{len(medians)} choices, with a median of {median(medians):.0f} ms"
        yield Figure(f"The slowest choice of a {name}, ms", max(medians), detail, 100)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--site", type=Path)
    given = parser.parse_args()
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        site = given.site or Path(scratch, "site")
        if given.folders or not (site / "index.html").exists():
            folders = given.folders or [made_up(Path(scratch))]
            seconds, _ = cost_of(*BENCH_RUN, "publish", *folders, "--out", site)
            figures.append(Figure("`publish`, seconds", seconds, f"{len(folders)} result folder(s)"))
        sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
        figures.append(Figure("The whole site, MB", sum(sizes) / 1e6, f"{len(sizes):,} files"))
        with served(site) as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
            figures += [first_screen(browser, url), *filters(browser, url)]
    return show(figures)


if __name__ == "__main__":
    sys.exit(main())
