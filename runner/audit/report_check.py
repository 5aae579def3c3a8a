"""Checks a result folder's reports against its samples."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest

import runner
from runner.audit.rules_1.digest import report_digest as digest_1
from runner.report.files import report_files
from runner.results.digest import FIRST_RELEASE, read_stamp, samples_digest
from runner.store.reader import Results

_CONTEXT = 60
_REPORTS = ("report.md", "report.html")


@dataclass
class ReportCheck:
    differences: list[str] = field(default_factory=list)
    recomputed: list[str] = field(default_factory=list)
    by_digest: dict[str, str] = field(default_factory=dict)  # By file, the other version that drew it.


def check_reports(results: Results) -> ReportCheck:
    """This version's reports are drawn again. Another's cannot be, and only their digests are compared."""
    outcome = ReportCheck()
    drawn, digest = cache(report_files), cache(_digest)
    for name in _REPORTS:
        if not (results.holds_replies or (results.folder / name).exists()):
            continue
        try:
            text = (results.folder / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            outcome.differences.append(f"{name} cannot be read ({error.strerror})")
            continue
        stamp = read_stamp(text)
        if stamp is None or stamp.version == runner.__version__:
            outcome.recomputed.append(name)
            outcome.differences += _first_difference(name, text, drawn(results)[name])
            continue
        outcome.by_digest[name] = stamp.version
        if stamp.digest != (wanted := digest(results, stamp.version)):
            outcome.differences.append(f"{name} has the digest {stamp.digest}, and the samples give {wanted}")
    return outcome


def _digest(results: Results, version: str) -> str:
    return digest_1(results) if version == FIRST_RELEASE else samples_digest(results)


def _first_difference(name: str, on_disk: str, recomputed: str) -> Iterator[str]:
    """Line ends are not compared, since a checkout or a transfer may change them."""
    lines = zip_longest(on_disk.splitlines(), recomputed.encode(errors="replace").decode().splitlines())
    for number, (found, wanted) in enumerate(lines, 1):
        if found != wanted:
            pairs = enumerate(zip_longest(found or "", wanted or ""))
            start = max(next((at for at, (a, b) in pairs if a != b), 0) - _CONTEXT, 0)
            has, gives = (
                "nothing" if line is None else repr(line[start : start + 2 * _CONTEXT])
                for line in (found, wanted)
            )
            yield f"{name}:{number}: the file has {has}, and the samples give {gives}"
            return
