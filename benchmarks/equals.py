"""How often a real tool beats a copy of itself, with the pairs and questions of spec/calibration.yaml.

Usage: python benchmarks/equals.py [RACES [BUDGET]]. A race has three sessions, or those that the budget gives it.
Each takes about five seconds, and there are RACES for each pair.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml
from harness import Figure, show, write_spec

import runner

PAIRS = {"A command": "ripgrep", "A server": "fts5-trigram"}


def races_spec(path: Path, races: int) -> Path:
    """Each race is a scenario of its own, so it has new processes and its own order of turns."""
    written = yaml.safe_load((Path(__file__).parents[1] / "spec" / "calibration.yaml").read_bytes())
    race = written["scenarios"]["calibration"] | {"runs": 3, "sessions": 3}
    names = {tool: [f"{tool}-{number}" for number in range(races)] for tool in PAIRS.values()}
    spec = {
        "include": ["builtin:backends.yaml", "builtin:repos.yaml"],
        "backends": written["backends"],
        "scenarios": {name: race for own in names.values() for name in own},
        "matrix": [
            {"scenarios": own, "repos": ["flask-release"], "backends": [tool, f"{tool}-again"]}
            for tool, own in names.items()
        ],
    }
    return write_spec(path, spec)


def main(races: str = "20", budget: str | None = None) -> int:
    with tempfile.TemporaryDirectory() as folder:
        spec, out = races_spec(Path(folder, "races.yaml"), int(races)), Path(folder, "out")
        results = runner.run(spec, out, budget=budget) if budget else runner.run(spec, out)
        timed = [each for each in results.verdicts if each["measure"] == "time" and each["runner_up"]]
        sessions = results.samples.groupby("scenario")["session"].max()
    figures = []
    for kind, tool in PAIRS.items():
        own = [each for each in timed if tool in each["ranks"]]
        ends = Counter(f"{each['cause']} after {sessions[each['scenario']]:.0f} sessions" for each in own)
        detail = ", ".join(f"{number} {end}" for end, number in ends.most_common())
        share = sum(each["winner"] is not None for each in own) / len(own)
        figures.append(Figure(f"{kind}, {tool}, beats its copy", share, detail, 0.05))
    return show(figures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
