"""What a right reply about a symbol holds, for each kind of answer."""

from dataclasses import replace

from runner.cases.keys.symbol_key import Symbol, SymbolKey
from runner.cases.source.sources import Sources
from runner.spec.case import AnswerKind, Expect

_MOST_OUTLINE_NAMES = 10
_DECOYS = 3
# A shorter piece of a line may stand anywhere, and a tool may cut a longer one off.
_SHORTEST_QUOTE, _LONGEST_QUOTE = 16, 60


def answer(kind: AnswerKind, symbol: Symbol, key: SymbolKey, sources: Sources) -> Expect:
    declared = Expect(files=(symbol.file,), optional=symbol.also_in)
    match kind:
        case "declaration":
            return declared
        case "references":
            return key.references(symbol)
        case "outline":
            return _outline(_top_level(symbol.file, sources))
        case "bare-outline":
            outline = _outline(_telling(symbol.file, sources))
            return replace(outline, decoy_lines=_statements(symbol, sources)) if outline.grades else outline
        case "listing" | "lines":
            text = symbol.name if kind == "listing" else _declaring_line(symbol, sources)
            return replace(declared, contains=(text,), decoy_lines=_statements(symbol, sources))


def _top_level(file: str, sources: Sources) -> list[str]:
    declarations = sources.census(file).declarations
    return [each.name for each in declarations if each.top_level and each.kind in ("function", "type")]


def _telling(file: str, sources: Sources) -> list[str]:
    """Names that the path does not give away. In a file that is named after its one class, those of its methods."""
    methods = [each.name for each in sources.census(file).declarations if each.kind == "method"]
    own, inner = (
        [name for name in names if name not in file] for names in (_top_level(file, sources), methods)
    )
    return own or inner


def _outline(declared: list[str]) -> Expect:
    """Names from the file's start to its end, so that a cut-off outline shows."""
    names = [name for name in dict.fromkeys(declared) if name != "_"]
    if len(names) > _MOST_OUTLINE_NAMES:
        steps = _MOST_OUTLINE_NAMES - 1
        names = [names[step * (len(names) - 1) // steps] for step in range(_MOST_OUTLINE_NAMES)]
    return Expect(contains=tuple(names) or None)


def _declaring_line(symbol: Symbol, sources: Sources) -> str:
    declarations = sources.census(symbol.file).declarations
    rows = (each.at[0] for each in declarations if each.name == symbol.name)
    return next((_quote(sources.lines(symbol.file)[row]) for row in rows), symbol.name)


def _statements(symbol: Symbol, sources: Sources) -> tuple[str, ...]:
    """The last call in each of a few functions of its file. Only a reply that prints the file has them all."""
    census, lines = sources.census(symbol.file), sources.lines(symbol.file)
    headings = {each.at[0] for each in census.declarations if each.kind != "other"}
    last = {
        caller: _quote(lines[row])
        for row, column in sorted(census.calls)
        if row not in headings and symbol.name.encode() not in lines[row]
        if len(lines[row].strip()) >= _SHORTEST_QUOTE and (caller := census.caller_at((row, column)))
    }
    return tuple(dict.fromkeys(last.values()))[-_DECOYS:]


def _quote(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip()[:_LONGEST_QUOTE].rstrip()
