"""How often a real tool beats a copy of itself, with the pairs and questions of spec/calibration.yaml.

Usage: python benchmarks/equals.py [RACES], for each pair with three sessions and again under a budget.
"""

import sys
import tempfile
from pathlib import Path

import yaml
from harness import Figure, show, write_spec

import runner

PAIRS = {"A command": "ripgrep", "A server": "fts5-trigram"}
BUDGET_SECONDS_A_RACE = 3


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


def main(races: int) -> int:
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        spec = races_spec(Path(folder, "races.yaml"), races)
        budget = f"{BUDGET_SECONDS_A_RACE * races * len(PAIRS)}s"
        for design, results in (
            ("three sessions", runner.run(spec, Path(folder, "fixed"))),
            ("with looks", runner.run(spec, Path(folder, "looks"), budget=budget)),
        ):
            timed = [each for each in results.verdicts if each["measure"] == "time" and each["runner_up"]]
            for kind, tool in PAIRS.items():
                own = [each for each in timed if tool in each["ranks"]]
                causes = sorted(each["cause"] for each in own)
                detail = ", ".join(f"{causes.count(cause)} {cause}" for cause in dict.fromkeys(causes))
                share = sum(each["winner"] is not None for each in own) / len(own)
                figures.append(Figure(f"{kind}, {tool}, {design}", share, detail, 0.05))
    return show(figures)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
