"""Why one echo server reads so differently: the same calls, with the two ends held to one core, to two, and free.

Usage: python benchmarks/placement.py [ROUNDS]. Needs Linux, two cores, and an idle machine.
"""

import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median, quantiles

import psutil
from floor import bare_calls, bare_server

from runner.processes.link import interpreter_env
from runner.processes.tree import ProcessTree
from runner.provision.cache import Cache
from runner.transport.floor import ECHO_SERVER
from runner.transport.session import Call, open_session

SIZE = 100
BLOCK_SIZES = (100, 1)
PAUSE_SECONDS = 0.02  # As when a rival has had its turn.

Block = Callable[[int], list[float]]  # Makes that many calls, and gives their times in ms.


@contextmanager
def through_bench_run(folder: Path) -> Iterator[tuple[int, Block]]:
    with ProcessTree(Cache(folder).ledger) as tree:
        session = open_session(
            tree, argv=ECHO_SERVER, url=None, cwd=folder, env=interpreter_env(), protocol=None, timeout=30
        )

        def block(calls: int) -> list[float]:
            session.wake()
            tree.usage()  # A run reads the CPU clock here.
            answers = session.call_block([Call("echo", {"size": SIZE})] * calls, timeout=30, budget=30)
            return [answer.wall_ms for answer in answers]

        with closing(session):
            (server,) = (each for launcher in psutil.Process().children() for each in launcher.children())
            yield server.pid, block


def main() -> None:
    every = os.sched_getaffinity(0)
    if len(every) < 2:
        sys.exit("this needs two cores")
    first, second = sorted(every)[:2]
    placements = {"One core": ({first}, {first}), "Two cores": ({first}, {second}), "Free": (every, every)}
    medians: dict[tuple[str, int, str], list[float]] = defaultdict(list)
    rounds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    with tempfile.TemporaryDirectory() as name, through_bench_run(Path(name)) as ours, bare_server() as bare:
        ways: dict[str, tuple[int, Block]] = {
            "bare pipe": (bare.pid, partial(bare_calls, bare, SIZE)),
            "bench-run": ours,
        }
        for _, placement, calls, way in product(rounds, placements, BLOCK_SIZES, ways):
            server, block = ways[way]
            for pid, cores in zip((0, server), placements[placement], strict=True):
                os.sched_setaffinity(pid, cores)
            time.sleep(PAUSE_SECONDS)
            medians[placement, calls, way].append(median(block(calls)) * 1000)
    columns = list(product(BLOCK_SIZES, ways))
    print(f"| µs | {' | '.join(f'Blocks of {calls}: {way}' for calls, way in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for placement in placements:
        print(f"| {placement} | {' | '.join(spread(medians[placement, *column]) for column in columns)} |")


def spread(blocks: list[float]) -> str:
    """The median, and the range of nine blocks in ten."""
    twentieths = quantiles(blocks, n=20)
    return f"{median(blocks):.0f} ({twentieths[0]:.0f} to {twentieths[-1]:.0f})"


if __name__ == "__main__":
    main()
