"""`bench-run publish`, which writes result folders as a static site."""

from pathlib import Path

import click

from runner.cli.output import count, say


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="SITE",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder to write. Files of your own in it are kept.",
)
@click.option("--no-replies", is_flag=True, help="Leave out what tools replied, and text that cases quote.")
@click.option("--contact", metavar="TEXT", default="", help="Where to dispute a result: a URL, or words.")
def publish(folders: tuple[Path, ...], out: Path, no_replies: bool, contact: str) -> None:
    """Write a static site of the results, with their history if there are several folders."""
    from runner.publish import site
    from runner.tables import formats

    done = site.publish(folders, out, replies=not no_replies, contact=contact)
    for path in done.kept:
        say(f"{path}: no longer part of the site, but kept, since it was changed; remove it if you can.")
    size = f"{count(done.runs, 'run')}, {count(done.files, 'file')}, {formats.write(done.bytes, 'bytes')}"
    say(f"Site: {out / 'index.html'} ({size})")
