"""Which bench-run is measuring."""

import subprocess
from contextlib import suppress
from functools import cache

from runner.shipped import ROOT


@cache
def runner_commit() -> str | None:
    """With `-dirty` after it if tracked files differ from it. A wheel carries the commit that it was built from."""
    with suppress(OSError, subprocess.CalledProcessError):
        if not (ROOT / ".git").exists():
            return (ROOT / "COMMIT").read_text().strip()
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(describe, cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
    return None
