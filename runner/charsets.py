"""Text from files that do not say how they are encoded."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch


def read_text(data: bytes, legacy: str) -> "CharsetMatch | None":
    """As Unicode if the bytes are that, else in the `legacy` code page. None if they are neither."""
    from charset_normalizer import from_bytes

    # A sample of one byte leaves the choice to validity. Judged by its look, short UTF-8 passes for `legacy`.
    return from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", legacy],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
