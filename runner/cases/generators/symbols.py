"""Questions about a repo's symbols, with their answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from runner.cases.generators.answers import answer
from runner.cases.generators.balance import balanced
from runner.cases.generators.seeded import in_turns, shuffled
from runner.cases.keys.compiler_key import CompilerKey
from runner.cases.keys.scip import read_index
from runner.cases.keys.symbol_key import Symbol, SymbolKey, is_askable
from runner.cases.keys.syntactic_key import SyntacticKey
from runner.cases.source.languages import files_in, readable_files
from runner.cases.source.sources import Sources
from runner.errors import CellError
from runner.spec.case import Case, Generator
from runner.spec.text import unknown


def symbol_cases(
    generator: Generator,
    repo_name: str,
    root: Path,
    files: Sequence[str],
    language: str,
    seed: int,
    index: Path | None,
) -> tuple[Case, ...]:
    """Up to `count` cases, or one for each pinned name. Raises CellError if there is none to ask."""
    sources = Sources(root, files)
    compiled = None if index is None else read_index(index, sources)
    key: SymbolKey = (
        CompilerKey(sources, compiled) if compiled else SyntacticKey(sources, files_in(language, files))
    )
    if names := generator.names.get(repo_name):
        symbols = [_pinned(name, key, generator, repo_name) for name in dict.fromkeys(names)]
    else:
        needs_users = compiled is not None and "references" in generator.answers.values()
        symbols = list(islice(_picked(generator, key, sources, seed, needs_users), generator.count))
    if not symbols:
        if not compiled:
            readable_files(language, files)
        raise CellError(
            f"{generator.place}: {repo_name} has no symbol to ask ({key.label}): {_why_none(key)}"
        )
    return tuple(
        Case(
            id=symbol.name,
            inputs={"symbol": symbol.name, "file": symbol.file, "qualified": key.qualified(symbol)},
            repo=repo_name,
            expect=answer("declaration", symbol, key, sources),
            task_expects={
                task: answer(kind, symbol, key, sources) for task, kind in generator.answers.items()
            },
            key=key.label,
            place=generator.place,
        )
        for symbol in symbols
    )


def _why_none(key: SymbolKey) -> str:
    if key.files:
        return 'no name of four or more characters is declared only once; pin some under "names"'
    return "the index covers none of the repo's files; run the indexer in the repo's root"


def _pinned(name: str, key: SymbolKey, generator: Generator, repo_name: str) -> Symbol:
    if symbol := key.pinned(name):
        return symbol
    known = {known for file in key.files[:1000] for known in key.names_in(file)}
    raise CellError(f"{generator.place}: in {repo_name} ({key.label}), {unknown('symbol', name, known)}")


def _picked(
    generator: Generator, key: SymbolKey, sources: Sources, seed: int, needs_users: bool
) -> Iterator[Symbol]:
    def has_users(symbol: Symbol) -> bool:
        return bool(key.references(symbol).files)

    if generator.pick == "first":
        yield from filter(is_askable, key.in_name_order())
    elif generator.pick == "most-used":
        ranked = key.in_order_of_use()
        yield from _preferring(has_users, ranked) if needs_users else ranked
    else:
        for central in (True, False):
            files = shuffled(seed, (file for file in key.files if sources.is_central(file) == central))
            if needs_users:
                used = in_turns(filter(has_users, _fair(key, file, seed)) for file in files)
                yield from balanced(used, lambda symbol: key.references(symbol).files or (), generator.count)
            rest = (
                (s for s in _fair(key, file, seed) if not (needs_users and has_users(s))) for file in files
            )
            yield from in_turns(rest)


def _fair(key: SymbolKey, file: str, seed: int) -> Iterator[Symbol]:
    return filter(key.is_fair, (Symbol(name, file) for name in shuffled(seed, key.names_in(file))))


def _preferring(is_better: Callable[[Symbol], bool], symbols: Iterable[Symbol]) -> Iterator[Symbol]:
    rest = []
    for symbol in symbols:
        if is_better(symbol):
            yield symbol
        else:
            rest.append(symbol)
    yield from rest
