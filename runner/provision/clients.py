"""Running git, uv, npm and our own scripts: never prompting, never for ever, and stoppable."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from runner.errors import CellError
from runner.spec.credentials import mask_credentials

TIME_LIMIT_SECONDS = 1800
_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 1500
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NOISE = re.compile(
    r"npm (warn|notice)|npm (error|ERR!)\s*(404\s*)?($|A complete log|Note that|tarball, folder|at |gyp info"
    r"|gyp ERR! (System|command|cwd|node -v|node-gyp -v|not ok|stack\s+at ))",
    re.I,
)

_under_way: dict[subprocess.Popen[bytes], IO[bytes]] = {}  # Each guard, and the pipe that keeps it alive.
_under_way_lock = threading.Lock()


@dataclass(frozen=True)
class ClientResult:
    code: int
    stdout: str
    stderr: str

    def last_words(self) -> str:
        text = _COLOUR.sub("", (self.stderr.strip() or self.stdout)[-100_000:])
        lines = [line.strip() for line in text.splitlines() if line.strip() and not _NOISE.match(line)]
        words = mask_credentials("\n".join(lines[-_SHOWN_LINES:]))[-_SHOWN_CHARACTERS:]
        return words.encode(errors="replace").decode() or f"exit code {self.code}, and no message"

    def output(self, doing: str) -> str:
        """What a client that succeeded printed; an error for one that failed."""
        if self.code:
            raise CellError(f"{mask_credentials(doing)} failed: {self.last_words()}")
        return self.stdout


def script(name: str) -> list[str]:
    """The command for one of `scripts/`."""
    return [sys.executable, "-P", str(Path(__file__).with_name("scripts") / f"{name}.py")]


def run_client(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    seconds: float = TIME_LIMIT_SECONDS,
) -> ClientResult:
    name = Path(command[2] if command[1:2] == ["-P"] else command[0]).stem
    try:
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            code = _run_guarded(command, env, cwd, seconds, (stdout.fileno(), stderr.fileno()))
            stdout.seek(0)
            stderr.seek(0)
            if not code:
                raise CellError(f"{name} was stopped before it finished")
            return ClientResult(int(code), os.fsdecode(stdout.read()), stderr.read().decode(errors="replace"))
    except subprocess.TimeoutExpired:
        raise CellError(f"{name} did not finish within {seconds:g} seconds; check the network") from None
    except (OSError, ValueError) as error:
        raise CellError(f"cannot run {name}: {error}") from error


def _run_guarded(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None,
    cwd: Path | None,
    seconds: float,
    outputs: tuple[int, int],
) -> bytes:
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as stdin, open(writer, "wb", buffering=0) as lifeline:
        with _under_way_lock:
            guard = subprocess.Popen(
                [*script("guard"), *map(str, outputs), *command],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=outputs[1],
                pass_fds=outputs,
                env=env,
                cwd=cwd,
                start_new_session=True,  # With no terminal, nothing can ask for a password.
            )
            _under_way[guard] = lifeline
        with guard:
            try:
                return guard.communicate(timeout=seconds)[0]
            finally:
                with _under_way_lock:
                    _under_way.pop(guard).close()


def stop_clients() -> None:
    """End the clients under way, with their children. The calls that started them raise CellError."""
    # No lock: a signal handler may call this in a thread that holds it.
    stopping = _under_way.copy()
    for lifeline in stopping.values():
        lifeline.close()
    for guard in stopping:
        with suppress(subprocess.TimeoutExpired):
            guard.wait(timeout=5)
