"""Reads a column of unified diffs under `expect` as the files that they change."""

import re
from collections.abc import Sequence

from runner.cases.files.fields import Draft

_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ )", re.MULTILINE)


def read_patches(drafts: Sequence[Draft]) -> None:
    """One diff shows what a column holds, so that an empty cell in it is not taken for an ungraded case."""
    columns = {
        key
        for draft in drafts
        for key, value in draft.values.items()
        if re.fullmatch(r"expect\.(locations|(tasks\..+\.)?(files|optional))", key)
        and isinstance(value, str)
        and _DIFF.search(value)
    }
    for key in sorted(columns):
        for draft in drafts:
            if isinstance(patch := draft.values.get(key, ""), str):
                _read(draft, key, str(patch))


def _read(draft: Draft, key: str, patch: str) -> None:
    from runner.cases.patches import PatchError, changed_files

    try:
        files, is_sound = changed_files(patch), True
    except PatchError:
        files, is_sound = [], False
    draft.values[key] = files
    if not files and not key.endswith("optional"):
        draft.left_out = "only-new-files" if is_sound else "no-patch"
    if key == "expect.locations":
        draft.patch = patch
