"""A repo of over 25,000 files, and a tenth of it: the size gate, and how much of a run is bench-run's own work.

Usage: python benchmarks/large_repo.py FOLDER. Linux's arch, include and Documentation folders together will do.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BENCH_RUN, Figure, cost_of, show, write_spec

from runner.execute.progress import OWN_WORK

SPEC = {
    "include": ["builtin:spec/symbols.yaml"],
    "repos": {"large": {"source": {"path": "."}}},
    "scenarios": {
        "large-symbols": {
            "setup": ["index", "start"],
            "measure": ["find-symbol"],
            "cases": {"generate": "symbols"},
        },
        "large-search": {
            "setup": ["index", "start"],
            "measure": ["search-text"],
            "cases": {"generate": "queries", "count": 1},
        },
    },
    "matrix": [
        {
            "scenarios": ["cold-index", "large-symbols", "large-search"],
            "repos": ["large"],
            "backends": ["ctags", "ripgrep", "fts5-trigram"],
        }
    ],
}
GATED = {"scenarios": ["cold-index"], "repos": ["large"], "backends": ["graphify"]}


def a_tenth(repo: Path, folder: Path) -> Path:
    for file in sorted(path for path in repo.rglob("*") if path.is_file() and ".git" not in path.parts)[::10]:
        copy = folder / file.relative_to(repo)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return folder


def figures(repo: Path, folder: Path) -> Iterator[Figure]:
    from runner.store.reader import open_results

    tenth = a_tenth(repo, folder / "tenth")
    specs = {tenth: SPEC, repo: {**SPEC, "matrix": [*SPEC["matrix"], GATED]}}
    own = []
    for number, (root, spec) in enumerate(specs.items()):
        out = folder / f"out-{number}"
        cost_of(*BENCH_RUN, write_spec(folder / "spec.yaml", spec), "--repo", f"large={root}", "--out", out)
        with open_results(out) as results:
            seconds, cells = results.runs[1].seconds, list(results.cells.values())
        files = max(cell.repo_facts.files for cell in cells if cell.repo_facts)
        total = sum(seconds.values())
        own.append(seconds[OWN_WORK] + seconds["answer keys"])
        for name, activity in (
            ("Resets, grading and storing", OWN_WORK),
            ("The census and the scan", "answer keys"),
        ):
            detail = f"{seconds[activity]:.1f} of {total:.0f} s"
            yield Figure(f"{name} / the run, {files:,} files", seconds[activity] / total, detail, 0.2)
    yield Figure("Both, the whole repo / a tenth", own[1] / own[0], f"{own[1]:.1f} and {own[0]:.1f} s", 11)
    gated = [cell.reason or "" for cell in cells if cell.backend in GATED["backends"] and cell.state == "na"]
    yield Figure("Cells that the size gate removed", len(gated), " ".join(gated), 1, 1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(show(list(figures(Path(sys.argv[1]).resolve(), Path(scratch)))))
