"""Writes SCIP by hand, byte for byte, so that the reader is held to the format and not to itself."""

PACKAGE = "scip-x pip demo 1 "


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


METADATA = field(1, field(2, field(1, "scip-x") + field(2, "1.2")))


def packed_range(line, column):
    return field(1, varint(line) + varint(column) + varint(column + 4))


def occurrence(span, symbol):
    """A leading "=" marks a definition. A symbol without a space is one of the repo's package."""
    name = symbol.lstrip("=")
    return field(2, span + field(2, name if " " in name else PACKAGE + name) + field(3, int(name != symbol)))


def document(path, *parts):
    return field(2, field(1, path) + b"".join(parts))
