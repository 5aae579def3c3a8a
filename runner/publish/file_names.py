"""Names from a spec, as names of files and parts of addresses."""

import hashlib
import re

_LONGEST = 48


def file_name(name: str) -> str:
    """Needs no escaping anywhere. Different names get different ones, also where a file system ignores case."""
    plain = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:_LONGEST]
    if name and plain == name:
        return name
    return f"{plain or 'x'}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:10]}"
