"""`bench-run cache`."""

import click

from runner.cli.output import count, printable, say
from runner.errors import UsageError


@click.command()
@click.option(
    "--free",
    "words",
    multiple=True,
    metavar="WORD",
    help="Remove the entries whose kind or label holds WORD.",
)
@click.option("--clear", is_flag=True, help="Remove every entry.")
def cache(words: tuple[str, ...], clear: bool) -> None:
    """Show or free the repos, installs and answer keys on disk."""
    from rich.filesize import decimal

    from runner.provision.cache import Cache

    store = Cache.default()
    if not all(words):
        raise UsageError("--free needs a word; to remove everything, use --clear")
    if words or clear:
        entries = store.free(
            lambda entry: clear or any(word in f"{entry.kind} {entry.label}" for word in words)
        )
    else:
        entries = store.entries()
    for entry in entries:
        print(
            printable(
                f"{decimal(entry.bytes):>10}  {entry.last_used:%Y-%m-%d}  {entry.kind:<9}  {entry.label}"
            )
        )
    total = f"{decimal(sum(entry.bytes for entry in entries))} in {count(len(entries), 'folder')}"
    say(f"Freed {total} from {store.root}." if words or clear else f"{total} in {store.root}.")
