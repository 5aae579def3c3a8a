"""The commands that make a record, and test one."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

import runner
from runner.cli.output import count, printable, say
from runner.errors import UsageError

if TYPE_CHECKING:
    from runner.audit.asking_again import Answer


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out",
    default="record",
    show_default=True,
    metavar="RECORD",
    type=click.Path(path_type=Path),
    help="The record's folder. An earlier record there is replaced.",
)
def record(folder: Path, out: Path) -> None:
    """Write a small record of a run, without replies, quoted code or local paths."""
    from runner.record.writing import write_record
    from runner.report.files import write_report
    from runner.store.reader import open_results
    from runner.tables import formats

    with open_results(folder) as results:
        samples = sum(1 for _ in results.rows(["seq"]))
        paths = [write_record(results, out)]
    paths += write_report(out).paths
    size = formats.write(sum(path.stat().st_size for path in paths), "bytes")
    print(
        printable(f"{out}: {count(samples, 'sample')} in {size}: {', '.join(each.name for each in paths)}.")
    )


@click.command("ask-again")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("seq", type=click.IntRange(1, 2**62))
@click.option(
    "--spec", metavar="SPEC", help="The spec to ask by.  [default: the shipped one that the run named]"
)
@click.option("--repo", multiple=True, metavar="N=PATH", help="Read the repo from this folder.")
@click.option("--program", multiple=True, metavar="NAME=PATH", help="Run your own copy of a program.")
def ask_again(
    folder: Path, seq: int, spec: str | None, repo: tuple[str, ...], program: tuple[str, ...]
) -> int:
    """Ask the question of sample SEQ again, and say whether the reply is the same.

    The reply goes to stdout. The exit code is 1 if it differs, and 2 if it could not be asked.
    """
    from runner.audit import asking_again
    from runner.cli.progress import show_progress
    from runner.record.shareable import shareable
    from runner.store.reader import open_results

    with open_results(folder) as whole, shareable(whole, replies=False) as results:
        old = asking_again.recorded(results, seq)
        spec = spec or _own_spec(folder, whole.runs[old.sample.run_id].command)
    cell, case = old.cell, old.sample.case
    say(f"Asking {', '.join(filter(None, (cell.label, old.sample.task, case)))}, by {spec}.")
    with tempfile.TemporaryDirectory() as out:
        with show_progress() as progress:
            runner.run(
                spec,
                out,
                progress=progress,
                scenario=cell.scenario,
                repo=(cell.repo, *repo),
                backend=cell.backend,
                case=[case] if case else [],
                program=program,
                runs=2,
                sessions=1,
            )
        with open_results(Path(out)) as whole, shareable(whole, replies=False) as results:
            reply = asking_again.repeated(whole, old).sample.reply
            new = asking_again.repeated(results, old)
    print("\n".join(map(printable, (reply or "").splitlines())))
    for name, answer in (("Then", old), ("Now", new)):
        say(f"{name}: {_described(answer)}")
    for sentence in asking_again.other_circumstances(old, new):
        say(sentence)
    if asking_again.is_same(old, new):
        say("The reply is the same.")
        return 0
    places = "but names the same" if asking_again.names_the_same(old, new) else "and names other"
    say(f"The reply differs, {places} places.")
    return 1


def _own_spec(folder: Path, command: tuple[str, ...]) -> str:
    """A spec is a program. One that came with a stranger's results runs only if the user names it."""
    from runner import shipped

    named = command[1] if len(command) > 1 else ""
    for path in (shipped.ROOT / "spec").glob("*.yaml"):
        if f"/{named.removeprefix(shipped.PREFIX)}".endswith(f"/spec/{path.name}"):
            return f"{shipped.PREFIX}spec/{path.name}"
    raise UsageError(f'{folder}: was run by "{named}", which is no shipped spec; give its file with --spec')


def _described(answer: "Answer") -> str:
    sample = answer.sample
    if sample.status != "ok":
        return f"{sample.status}: {sample.reason}"
    size, files = count(sample.reply_bytes or 0, "byte"), count(sample.found or 0, "file")
    return f"{sample.grade or 'ungraded'}, {size}, {files} named"
