"""What bench-run adds to a measurement: the figures of whole specs, against bare references taken in turn with them.

Usage: python benchmarks/floor.py [ROUNDS]. Needs Linux, hyperfine and GNU time, and an idle machine.
"""

import asyncio
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from harness import Figure, one_task_spec, show

from runner.cli.progress import PlainProgress
from runner.execute.run import run_plan
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.provision.cache import Cache
from runner.report.exports.sample_rows import rows
from runner.store.reader import open_results
from runner.store.writer import open_store
from runner.transport.floor import ECHO_SERVER

CALLS = 2000
HOG = [sys.executable, "-S", "-c", "data = b'x' * 300_000_000"]


def reported(backends: dict[str, Any], field: str = "wall_ms", **scenario: Any) -> float:
    """The median that a spec gives its first backend."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plan = make_plan(load_spec(one_task_spec(folder, backends, **scenario)), Flags())
        with open_store(folder / "out") as store:
            run_plan(plan, store, Cache(folder / "cache"), PlainProgress(), command=sys.argv)
        with open_results(folder / "out") as results:
            mine = (
                row for row in rows(results) if row["backend"] == next(iter(backends)) and row["accepted"]
            )
            return float(median(row[field] for row in mine if not row["warmup"]))


def command(*argv: str) -> dict[str, Any]:
    return {"tasks": {"ask": {"run": argv}}}


def echo_spec(size: int, *, rival: bool = False, lsp: bool = False) -> float:
    server = {"run": (*ECHO_SERVER, "lsp"), "speaks": "lsp"} if lsp else {"run": ECHO_SERVER}
    echo = {"server": server, "tasks": {"ask": {"call": "echo", "args": {"size": size}}}}
    slow = {"slow": command("sleep", "0.1")} if rival else {}
    return reported({"echo": echo, **slow}, runs=CALLS, slow={"over": 0.05, "runs": 12})


def bare_server(*, lsp: bool = False) -> "subprocess.Popen[bytes]":
    argv = (*ECHO_SERVER, "lsp") if lsp else ECHO_SERVER
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def bare_calls(server: "subprocess.Popen[bytes]", size: int, calls: int, *, lsp: bool = False) -> list[float]:
    """A write, and blocking reads up to the reply's end, on a pipe as wide as bench-run's."""
    assert server.stdin
    assert server.stdout
    requests, replies = server.stdin.fileno(), server.stdout.fileno()
    fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, 1 << 20)
    times = []
    for number in range(calls):
        call = {"name": "echo", "arguments": {"size": size}}
        method, params = ("echo", {"size": size}) if lsp else ("tools/call", call)
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        body = json.dumps(request, separators=(",", ":")).encode()
        line = b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if lsp else body + b"\n"
        began = time.perf_counter_ns()
        os.write(requests, line)
        while not os.read(replies, 1 << 16).endswith(b"}\n"):  # It ends its LSP replies so too.
            pass
        times.append((time.perf_counter_ns() - began) / 1e6)
    return times


def bare_pipe(size: int, *, lsp: bool = False) -> float:
    with bare_server(lsp=lsp) as server:
        return median(bare_calls(server, size, CALLS, lsp=lsp))


async def through_sdk(size: int) -> float:
    from mcp import Client, StdioServerParameters

    times = []
    async with Client(StdioServerParameters(command=ECHO_SERVER[0], args=list(ECHO_SERVER[1:]))) as client:
        for _ in range(CALLS // 4):
            began = time.perf_counter_ns()
            await client.call_tool("echo", {"size": size})
            times.append((time.perf_counter_ns() - began) / 1e6)
    return median(times)


def bare_spawn() -> float:
    times = []
    for _ in range(300):
        pipes = os.pipe(), os.pipe()
        actions = [(os.POSIX_SPAWN_DUP2, write, number) for number, (_, write) in enumerate(pipes, 1)]
        began = time.perf_counter_ns()
        os.waitpid(os.posix_spawn("/bin/true", ["true"], {}, file_actions=actions), 0)
        times.append((time.perf_counter_ns() - began) / 1e6)
        for descriptor in (*pipes[0], *pipes[1]):
            os.close(descriptor)
    return median(times)


def hyperfine() -> float:
    with tempfile.NamedTemporaryFile() as file:
        flags = ["--shell=none", "--warmup=1", "--runs=15", "--output=pipe", f"--export-json={file.name}"]
        subprocess.run(["hyperfine", *flags, "sleep 0.064"], check=True, capture_output=True)
        return float(json.load(file)["results"][0]["median"]) * 1000


def gnu_time() -> float:
    return (
        int(subprocess.run(["time", "-f", "%M", *HOG], check=True, capture_output=True).stderr) * 1024 / 1e6
    )


def megabytes(*argv: str) -> float:
    return reported({"tool": command(*argv)}, "peak_rss_bytes", runs=2) / 1e6


def ratio(
    rounds: int,
    what: str,
    ours: Callable[[], float],
    reference: Callable[[], float],
    unit: str,
    *bounds: float,
) -> Figure:
    pairs = [(ours(), reference()) for _ in range(rounds)]
    detail = " and ".join(f"{median(side):.4g}" for side in zip(*pairs, strict=True))
    return Figure(what, median(mine / theirs for mine, theirs in pairs), f"{detail} {unit}", *bounds)


def main() -> int:
    if missing := [name for name in ("hyperfine", "time") if not shutil.which(name)]:
        sys.exit(f"install {' and '.join(missing)} first")
    compare = partial(ratio, int(sys.argv[1]) if sys.argv[1:] else 7)
    figures = []
    for size, label in ((100, "100 B"), (200_000, "200 KB")):
        pipe, spec = partial(bare_pipe, size), partial(echo_spec, size)
        figures += [
            compare(f"MCP call, {label} / bare pipe", spec, pipe, "ms", 1.3),
            compare("The same, beside a 100 ms rival", partial(spec, rival=True), pipe, "ms", 1.3),
            compare("The mcp SDK's call / bare pipe", lambda: asyncio.run(through_sdk(size)), pipe, "ms"),  # noqa: B023
            compare(
                f"LSP call, {label} / bare pipe", partial(spec, lsp=True), partial(pipe, lsp=True), "ms", 1.3
            ),
        ]
    true, sleep = ({"tool": command(*argv)} for argv in (["/bin/true"], ["sleep", "0.064"]))
    figures += [
        compare("`/bin/true` / bare spawn", partial(reported, true, runs=300), bare_spawn, "ms", 1.2),
        compare("`sleep 0.064` / hyperfine", partial(reported, sleep, runs=15), hyperfine, "ms", 1.02, 0.98),
        compare(
            "Peak memory of a 300 MB tool / GNU time", partial(megabytes, *HOG), gnu_time, "MB", 1.05, 0.95
        ),
    ]
    ballast = b"x" * 280_000_000
    detail = f"under a runner that holds {len(ballast) / 1e6:.0f} MB more"
    return show([*figures, Figure("Peak memory of `/bin/true`, MB", megabytes("/bin/true"), detail, 15)])


if __name__ == "__main__":
    sys.exit(main())
