"""The part of SCIP's protocol buffer that the keys read, by its field numbers."""

from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

# A type in a list is repeated. An enum is read as its number, and a path as bytes, like any file's name.
_MESSAGES: dict[str, dict[int, tuple[str, str | list[str]]]] = {
    "Index": {1: ("metadata", "Metadata"), 2: ("documents", ["Document"])},
    "Metadata": {2: ("tool_info", "ToolInfo")},
    "ToolInfo": {1: ("name", "string"), 2: ("version", "string")},
    "Document": {
        1: ("relative_path", "bytes"),
        2: ("occurrences", ["Occurrence"]),
        3: ("symbols", ["SymbolInformation"]),
        6: ("position_encoding", "int32"),
    },
    "Occurrence": {
        1: ("range", ["int32"]),
        2: ("symbol", "string"),
        3: ("symbol_roles", "int32"),
        8: ("single_line_range", "RangeStart"),
        9: ("multi_line_range", "RangeStart"),
    },
    "RangeStart": {1: ("line", "int32"), 2: ("character", "int32")},  # Both typed ranges begin so.
    "SymbolInformation": {1: ("symbol", "string"), 4: ("relationships", ["Relationship"])},
    "Relationship": {1: ("symbol", "string")},
}


def _index_class() -> Any:
    file = FileDescriptorProto(name="scip.proto", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, (field_name, written) in fields.items():
            field = message.field.add(name=field_name, number=number)
            kind = written[0] if isinstance(written, list) else written
            field.label = field.LABEL_REPEATED if isinstance(written, list) else field.LABEL_OPTIONAL
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, kind
            else:
                field.type = FieldDescriptorProto.Type.Value(f"TYPE_{kind.upper()}")
    pool = DescriptorPool()
    pool.Add(file)
    return GetMessageClass(pool.FindMessageTypeByName("Index"))


IndexMessage = _index_class()
