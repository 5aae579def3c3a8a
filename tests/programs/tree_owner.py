"""Stands in for a runner that is interrupted or killed: `tree_owner.py LEDGER FOLDER BEHAVIOUR...`."""

import signal
import sys
from pathlib import Path

from runner.processes.tree import ProcessTree

ledger, folder, *behaviours = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
with ProcessTree(Path(ledger)) as tree:
    for behaviour in behaviours:
        argv = [sys.executable, str(Path(__file__).with_name("unruly.py")), behaviour, folder]
        tree.run(argv, cwd=Path(folder), env={}, timeout=600)
