"""Loads a layout on its own, to draw stored results with."""

from runner.documents.nodes import descend
from runner.documents.shape import check_shape
from runner.errors import UsageError
from runner.load.check_references import Defined
from runner.load.includes import read_files
from runner.load.layout import build_section, check_section
from runner.load.loader import layout_names
from runner.spec.benchmark import Spec
from runner.spec.layout import Section
from runner.spec.text import SpecError

_DEFAULT = "builtin:reports/default.yaml"
_DEFINITIONS = ("repos", "tasks", "backends", "scenarios", "not_applicable", "matrix")


def default_layout() -> tuple[Section, ...]:
    """For a spec that has no `reports`."""
    documents = read_files(_DEFAULT).documents
    return tuple(build_section(node) for document in documents for node in descend(document, "reports", "*"))


def load_layout(name: str, spec: Spec) -> tuple[Section, ...]:
    """The `reports` of a file and its includes, checked against the names in `spec`."""
    files = read_files(name)
    faults = files.faults
    for document in files.documents:
        for key in _DEFINITIONS:
            document.pop(key, None)
        faults += check_shape(document)
    defined = Defined(*map(frozenset, (spec.repos, spec.tasks, spec.backends, spec.scenarios)))
    names = layout_names(spec, defined)
    sections = [node for document in files.documents for node in descend(document, "reports", "*")]
    faults += [fault for section in sections for fault in check_section(section, names)]
    if faults:
        raise SpecError(faults)
    if not sections:
        raise UsageError(f'{name}: holds no layout; list its sections under "reports"')
    return tuple(map(build_section, sections))
