"""Rules that can be stated only once every file is loaded: names that must exist, fields that must be there."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from cerberus import Validator
from cerberus.schema import UnvalidatedSchema

from runner.documents.nodes import Text
from runner.spec.text import Fault, unknown


def validator_of(rules: Mapping[str, Any], *, allow_unknown: bool = False) -> Validator:
    """The rules are ours and tested, and cerberus would take longer to check them than to apply them."""
    return Validator(UnvalidatedSchema(rules), allow_unknown=allow_unknown)


def check_names(kind: str, nodes: Iterable[Text], known: Iterable[str]) -> list[Fault]:
    """A fault for each node that is not among the `known` names of this `kind`."""
    used = [node for node in nodes if isinstance(node, Text)]
    if not used:
        return []
    allowed = frozenset(map(str, known))
    validator = _among(allowed)
    if validator.validate({"names": list({str(node) for node in used})}, normalize=False):
        return []
    (error,) = validator.document_error_tree["names"].errors
    messages = {name: unknown(kind, name, allowed) for name in error.info[0]}
    return [Fault(node.place, messages[node]) for node in used if node in messages]


@cache
def _among(allowed: frozenset[str]) -> Validator:
    return validator_of({"names": {"allowed": allowed}})


def missing_fields(needed: Iterable[str], present: Iterable[str]) -> list[str]:
    validator = validator_of({name: {"required": True} for name in needed}, allow_unknown=True)
    validator.validate(dict.fromkeys(present, ""), normalize=False)
    return sorted(validator.errors)
