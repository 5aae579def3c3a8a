"""The rows of a YAML, JSON or JSON Lines case file."""

from runner.cases.files.fields import Row, check_row_count, follow
from runner.cases.files.json_file import json_text, parse_json
from runner.documents.nodes import Map, Node, Origin, Seq
from runner.documents.yaml_file import parse
from runner.spec.case import CaseFile
from runner.spec.text import Fault, Place, SpecError, unknown


def yaml_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    document = parse(data, origin, faults)
    return [] if document is None else _rows(_items(document, source), faults)


def json_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    text = json_text(data, origin)
    return _rows(_items(parse_json(text, origin, faults), source), faults) if text.strip() else []


def json_lines_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    if source.at:
        raise SpecError([Fault(source.place, 'in JSON Lines every line is a row; remove "at"')])
    # Files that were joined keep a byte order mark at the start of each part.
    lines = [line.lstrip("\ufeff") for line in json_text(data, origin).split("\n")]
    check_row_count(sum(bool(line.strip()) for line in lines), Place(origin.shown))
    items = []
    for number, line in enumerate(lines, 1):
        if line.strip() in ("[", "{"):
            message = "a value spans several lines; put each row on one, or name the file .json"
            raise SpecError([Fault(Place(origin.shown, number), message)])
        try:
            items += [parse_json(line, origin, faults, number)] if line.strip() else []
        except SpecError as error:
            faults.extend(error.faults)
    return _rows(items, faults)


def _rows(items: list[Node], faults: list[Fault]) -> list[Row]:
    rows = []
    for number, item in enumerate(items, 1):
        if isinstance(item, Map):
            rows.append(Row(item, item.place, number))
        else:
            message = f'row {number}: a case must be a map, such as {{"query": "text"}}'
            faults.append(Fault(item.place, message))
    return rows


def _items(document: Node, source: CaseFile) -> list[Node]:
    items = _list_at(document, source.at) if source.at else _only_list(document)
    check_row_count(len(items), document.place)
    return items


def _list_at(document: Node, at: str) -> list[Node]:
    found = follow(document, at)
    if not found:
        raise SpecError([Fault(document.place, '"at" names an ' + unknown("list", at, _lists(document)))])
    for node in found:
        if not isinstance(node, Seq):
            raise SpecError([Fault(node.place, f'"{at}" is not a list; point "at" to the list of rows')])
    return [item for node in found for item in node]


def _only_list(document: Node) -> list[Node]:
    if isinstance(document, Seq):
        return document
    lists = _lists(document)
    if len(lists) == 1:
        return next(iter(lists.values()))
    if lists:
        message = f'the file holds several lists of rows ({", ".join(lists)}); name one with "at"'
    else:
        message = "the file holds no cases; write a list with a map for each case"
    raise SpecError([Fault(document.place, message)])


def _lists(node: Node, prefix: str = "") -> dict[str, Seq]:
    """The lists of maps under a map, by dotted path."""
    found = {}
    for key, value in node.items() if isinstance(node, Map) else ():
        if isinstance(value, Seq) and any(isinstance(item, Map) for item in value):
            found[prefix + key] = value
        found.update(_lists(value, f"{prefix}{key}."))
    return found
