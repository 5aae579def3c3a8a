"""The commands that let a reader check a method, a report or a change."""

import sys

import click


@click.command()
@click.argument("spec")
def explain(spec: str) -> None:
    """Print a spec's method and fairness findings, as Markdown."""
    from runner.analyse.methodology import methodology
    from runner.load.loader import load_spec
    from runner.render.markdown import chapters_to_markdown

    loaded = load_spec(spec)
    sys.stdout.write(chapters_to_markdown(f"Method: {loaded.title or loaded.name}", methodology(loaded)))
