"""A file of relevance judgements, each a query's id, a location and a grade, as TREC and BEIR have them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from runner.cases.files import expectations, spans
from runner.cases.files.fields import Draft, Row, check_row_count, is_null, letters
from runner.cases.files.judgements import mean_relevance
from runner.documents.nodes import Origin
from runner.spec.case import CaseFile, CaseNote
from runner.spec.text import Fault, Place, SpecError

_COLUMNS = {
    "query-id": ("queryid", "qid", "topic", "topicid"),
    "corpus-id": ("corpusid", "docid", "docno", "documentid", "path", "file", "location"),
    "score": ("score", "relevance", "rel", "label", "grade"),
}
_ITERATION = re.compile(r"Q?[0-9]+(?:\.[0-9]+)?")
_HEADER_WITHIN = 50  # Lines.


@dataclass(frozen=True)
class Judgement:
    query: str
    location: str
    relevance: int
    place: Place


def has_header(text: str) -> bool:
    lines = (line for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN] if not line.startswith("#"))
    rows = (set(map(letters, re.split("[,;|\t]", line))) for line in lines)
    return any(all(cells.intersection(names) for names in _COLUMNS.values()) for cells in rows)


def bare_rows(text: str, origin: Origin, faults: list[Fault]) -> list[Row]:
    """Without a header: three columns, or TREC's four, of which the second means nothing."""
    lines = [line.strip().lstrip("\ufeff") for line in text.split("\n")]
    check_row_count(sum(map(bool, lines)), Place(origin.shown))
    rows = []
    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        cells, place = line.split(), Place(origin.shown, number)
        if len(cells) != 3 and not (len(cells) == 4 and _ITERATION.fullmatch(cells[1])) and "\t" in line:
            cells = line.split("\t")
        if len(cells) not in (3, 4):
            message = (
                f"row {number}: write a judgement as QUERY 0 LOCATION RELEVANCE, with spaces or tabs between,"
                f" or start the file with the header {', '.join(_COLUMNS)}"
            )
            raise SpecError([*faults, Fault(place, message)])
        rows.append(Row(dict(zip(_COLUMNS, (cells[0], *cells[-2:]), strict=True)), place, number))
    return rows


def judgements(rows: Sequence[Row], source: CaseFile, faults: list[Fault]) -> Iterator[Judgement]:
    for row in rows:
        query, location, grade = (_cell(row, column) for column in _COLUMNS)
        if not query or not location or not grade:
            faults.append(row.fault(f"a judgement needs {', '.join(_COLUMNS)}; complete it or remove it"))
            continue
        location = spans.rewritten(location, source.paths)
        # TREC gives spam a negative grade.
        item = {"at": spans.from_link(location)[0], "relevance": re.sub(r"\A-[0-9]+\Z", "0", grade)}
        try:
            yield Judgement(_id(query), location, expectations.checked_location(item).relevance, row.place)
        except ValueError as error:
            faults.append(row.fault(str(error)))


def join(
    drafts: Sequence[Draft], judged: Sequence[Judgement], source: CaseFile, notes: list[CaseNote]
) -> None:
    """Adds each query's judgements to its expected locations."""
    if drafts and not any(draft.has_id for draft in drafts):
        row = drafts[0].row
        how = "add a header, or write columns: [id, query]" if row.from_table else "write fields: {id: _id}"
        message = f'"qrels" are joined by id, but no row of {row.place.file} has one; {how}, or the like'
        raise SpecError([Fault(source.place, message)])
    grades: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for each in judged:
        grades[each.query][each.location].append(each.relevance)
    ids = [_id(str(draft.values["id"])) if draft.has_id else "" for draft in drafts]
    for draft, own in zip(drafts, ids, strict=True):
        items = [{"at": at, "relevance": mean_relevance(each)} for at, each in grades.get(own, {}).items()]
        draft.values["expect.locations"] = [*(draft.values.get("expect.locations") or ()), *items]
        draft.is_judged = True
    if unknown := grades.keys() - set(ids):
        lost = [each for each in judged if each.query in unknown]
        notes.append(CaseNote.of_names("unknown-queries", lost[0].place, [each.query for each in lost]))


def _id(typed: str) -> str:
    """A data frame or a spreadsheet may have saved 7 as 7.0 in one of the two files."""
    return re.sub(r"\A([0-9]+)\.0+\Z", r"\1", typed.strip())


def _cell(row: Row, column: str) -> str:
    values: Mapping[str, object] = {letters(key): value for key, value in row.values.items()}
    value = next((values[name] for name in _COLUMNS[column] if name in values), None)
    return value.strip() if isinstance(value, str) and not is_null(value) else ""
