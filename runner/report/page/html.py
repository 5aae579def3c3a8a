"""A report as one HTML file that asks for nothing outside itself."""

import base64
import bisect
import hashlib
from functools import partial

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from runner.report.decision.standings import heat
from runner.report.document import Report
from runner.report.page import drawing, evidence
from runner.report.page.data import PageData
from runner.report.wording import one_line, remarks, with_mark
from runner.results.samples import Samples
from runner.shipped import ROOT
from runner.tables import formats
from runner.tables.model import Entry

_TEMPLATES = ROOT / "reports" / "templates"
_COLOURS = 10  # As many as the style sheet has.
_HEATS = (0.2, 0.4, 0.6, 0.8, 0.95)  # Where the style sheet's shades meet.


def to_html(report: Report, samples: Samples) -> str:
    gathered = evidence.gather(samples)
    data = PageData(report, samples, gathered)
    backends = dict.fromkeys(series.cell.backend for series in samples.series)
    colours = {name: f"c{place % _COLOURS}" for place, name in enumerate(backends)}
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        line=one_line,
        remarks=remarks,
        describe=drawing.describe,
        shortened=drawing.shortened,
        bars=drawing.bars,
        field=drawing.field,
        number=data.number,
        marked=partial(with_mark, marks=report.na_marks),
        heat=_heat,
        counted=formats.count,
        colour=lambda backend: colours.get(backend, "c0"),
        percent=lambda share: f"{share:.2%}",
    )
    environment.globals["most_points"] = drawing.MOST_POINTS
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:;"
        " base-uri 'none'; form-action 'none'"
    )
    return environment.get_template("page.html.jinja").render(
        report=report, policy=policy, style=style, script=script, data=data.encoded(), held=_held(gathered)
    )


def _heat(entry: Entry) -> str:
    share = heat(entry)
    return "" if share is None else f"heat{bisect.bisect(_HEATS, share)}"


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _held(gathered: evidence.Evidence) -> str:
    shown = sum(map(len, gathered.records.values()))
    cut = sum(excerpt.cut_bytes > 0 for excerpt in gathered.texts.values())
    losses = (
        (gathered.samples_left_out, "sample", "left out"),
        (gathered.texts_left_out, "text", "left out"),
        (cut, "long text", "cut short"),
    )
    missing = "; ".join(f"{formats.count(number, noun)} {fate}" for number, noun, fate in losses if number)
    held = f"This page holds {formats.count(shown, 'sample')}, with their commands and replies."
    return f"{held} To keep it small: {missing}." if missing else f"{held} Nothing was left out."
