"""Dispatches a command line, and turns every ending into an exit code."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from types import FrameType
from typing import NoReturn

import click

import runner
from runner.cli import audit, authoring, cache, compare, publish, record, results, run, specs
from runner.cli.output import say
from runner.errors import BenchRunError, UsageError

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Commands(click.Group):
    """Takes a first word that is no command for the spec to run."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, "-h", "--help", "--version"):
            if not os.path.exists(args[0]) and (
                near := get_close_matches(args[0], self.commands, n=1, cutoff=0.7)
            ):
                raise UsageError(
                    f'"{args[0]}" is neither a command nor a spec file; did you mean "{near[0]}"?'
                )
            args = ["run", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands,
    commands=[
        run.run,
        specs.validate,
        specs.plan,
        specs.cases,
        specs.backends,
        results.export,
        results.report,
        results.verdicts,
        cache.cache,
        audit.explain,
        audit.verify,
        audit.regrade,
        compare.compare,
        publish.publish,
        record.record,
        record.ask_again,
        authoring.init,
        authoring.add,
        authoring.check,
    ],
    subcommand_metavar="SPEC [FLAGS] | COMMAND [ARGS]",
    options_metavar="",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(runner.__version__, prog_name="bench-run")
def commands() -> None:
    """Benchmark code-search and code-index tools. A time counts only when the answer was right.

    \b
    Try:  bench-run builtin:spec/quick.yaml
    For the flags of a run:  bench-run run --help

    \b
    Exit codes: 0 done, 1 a cell, a check or a verification failed, 2 bad spec or usage,
    3 compare found a regression, 130 interrupted.
    """


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8":  # Or a repo's non-ASCII files would have other names.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in _ENDING_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup is respected.
            signal.signal(number, _interrupt)
    sys.exit(_exit_code(sys.argv[1:]))


def _exit_code(arguments: Sequence[str]) -> int:
    try:
        for text in (*arguments, os.getcwd()):
            if text.encode(errors="replace").decode() != text:
                raise UsageError(f"{text!a} is not UTF-8, so results could not name it; rename it")
        code = commands.main(arguments, "bench-run", standalone_mode=False)
        sys.stdout.flush()
        return int(code or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BenchRunError as error:
        say(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        # Python would fail again, with a traceback, when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            say(
                f"{error.filename or 'bench-run'}: {error.strerror or error}; fix the cause, then run the same command"
            )
        return 1


def _interrupt(_: int, __: FrameType | None) -> None:
    """A second Ctrl-C must not cut short the ending of tools' processes."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt
