"""The variables that activating a conda prefix would set."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from runner.provision.clients import run_client

_DUMP = "import json, os; print(json.dumps(dict(os.environ)))"
_ACTIVATE = """
python=$1 dump=$2; shift 2
"$python" -I -c "$dump"
for activation in "$@"; do . "$activation" >&2; done
"$python" -I -c "$dump"
"""
# The executor builds PATH itself, and the rest serves only to deactivate.
_BOOKKEEPING = re.compile(r"PATH|PWD|OLDPWD|SHLVL|_.*|.*CONDA_BACKUP.*|.*BACKUP_CONDA.*|[a-z_]+")


def activation_variables(prefix: Path) -> dict[str, str]:
    """The scripts see none of the user's variables, so none of those can reach a backend."""
    variables: dict[str, str] = {}
    for declared in sorted(prefix.glob("etc/conda/env_vars.d/*.json")):
        variables |= json.loads(declared.read_text("utf-8"))
    scripts = sorted(prefix.glob("etc/conda/activate.d/*.sh"))
    if not scripts:
        return variables
    home = prefix.with_name("activation-home")
    home.mkdir()
    env = {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}",
        "HOME": str(home),
        "CONDA_PREFIX": str(prefix),
    }
    shell = shutil.which("bash") or "sh"
    command = [shell, "-c", _ACTIVATE, "activate", sys.executable, _DUMP, *map(str, scripts)]
    dumps = run_client(command, env=env | variables, cwd=home).output("activating the conda packages")
    before, after = (json.loads(line) for line in dumps.splitlines())
    return variables | {
        name: value
        for name, value in after.items()
        # A path into this home would be a folder that backends share, and that no reset clears.
        if before.get(name) != value and not _BOOKKEEPING.fullmatch(name) and str(home) not in value
    }
