"""Where each tree-sitter grammar keeps its declarations, as data."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    """In `query`, a name is captured as its kind:

    @function, @type, @method, @constant or @variable; the census makes a nested one @other, which is any
    further way to declare a name. @alias overrules them all.
    @import marks a statement that only passes names on, and @prose a comment or a string.
    """

    module: str
    function: str
    query: str
    # Nodes that may stand between the root and a top-level declaration's name.
    top_level: frozenset[str]
    # Further nodes that may stand between the root and a method's name.
    containers: frozenset[str]


def _nodes(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PYTHON = Grammar(
    "tree_sitter_python",
    "language",
    """
    (function_definition name: (identifier) @function)
    (class_definition name: (identifier) @type)
    (assignment left: (identifier) @constant (#match? @constant "^[A-Z][A-Z0-9_]+$"))
    (assignment left: [(identifier) @variable (attribute attribute: (identifier) @other)])
    (pattern_list [(identifier) @other (attribute attribute: (identifier) @other)])
    (tuple_pattern (identifier) @other)
    (for_statement left: (identifier) @other)
    (as_pattern_target (identifier) @other)
    (named_expression name: (identifier) @other)
    (type_alias_statement left: (type [(identifier) @other (generic_type (identifier) @other)]))
    (aliased_import alias: (identifier) @other)
    [(import_statement) (import_from_statement)] @import
    [(comment) (string_content)] @prose
    """,
    _nodes("decorated_definition expression_statement"),
    _nodes("class_definition block"),
)

_GO = Grammar(
    "tree_sitter_go",
    "language",
    """
    (function_declaration name: (identifier) @function)
    (method_declaration name: (field_identifier) @method)
    (type_spec name: (type_identifier) @type)
    (type_alias name: (type_identifier) @type)
    (const_spec (identifier) @constant)
    (var_spec (identifier) @variable)
    (method_elem name: (field_identifier) @other)
    (field_declaration (field_identifier) @other)
    (short_var_declaration left: (expression_list (identifier) @other))
    (package_clause (package_identifier) @other)
    (import_spec name: (package_identifier) @other)
    [(comment) (interpreted_string_literal) (raw_string_literal)] @prose
    """,
    _nodes("type_declaration const_declaration var_declaration var_spec_list"),
    _nodes(""),
)

_RUST = Grammar(
    "tree_sitter_rust",
    "language",
    """
    (function_item name: (identifier) @function)
    (struct_item name: (type_identifier) @type)
    (enum_item name: (type_identifier) @type)
    (union_item name: (type_identifier) @type)
    (trait_item name: (type_identifier) @type)
    (type_item name: (type_identifier) @type)
    (const_item name: (identifier) @constant)
    (static_item name: (identifier) @variable)
    (function_signature_item name: (identifier) @other)
    (associated_type name: (type_identifier) @other)
    (macro_definition name: (identifier) @other)
    (mod_item name: (identifier) @other)
    (enum_variant name: (identifier) @other)
    (field_declaration name: (field_identifier) @other)
    (let_declaration pattern: (identifier) @other)
    (use_as_clause alias: (identifier) @other)
    (token_tree ["fn" "struct" "enum" "trait" "type" "const" "static"] . (identifier) @other)
    (use_declaration) @import
    [(line_comment) (block_comment) (string_literal) (raw_string_literal)] @prose
    """,
    _nodes(""),
    _nodes("impl_item trait_item declaration_list"),
)

_SCRIPT_QUERY = """
    (function_declaration name: (identifier) @function)
    (generator_function_declaration name: (identifier) @function)
    (class_declaration name: (_) @type)
    (method_definition name: (property_identifier) @method)
    (variable_declarator name: (identifier) @variable)
    (lexical_declaration "const" (variable_declarator name: (identifier) @constant))
    (variable_declarator
      name: (identifier) @function value: [(arrow_function) (function_expression)])
    (variable_declarator
      name: (identifier) @alias
      value: [(call_expression function: (identifier) @_loader)
              (member_expression object: (call_expression function: (identifier) @_loader))]
      (#eq? @_loader "require"))
    (function_expression name: (identifier) @other)
    (class name: (_) @other)
    (pair key: (property_identifier) @other)
    (shorthand_property_identifier_pattern) @other
    (pair_pattern value: (identifier) @other)
    (array_pattern (identifier) @other)
    (assignment_expression left: (member_expression property: (property_identifier) @other))
    (import_specifier alias: (identifier) @other)
    (export_specifier alias: (identifier) @other)
    (namespace_import (identifier) @other)
    [(import_statement) (export_clause)] @import
    [(comment) (string_fragment)] @prose
"""
_SCRIPT_TOP_LEVEL = _nodes("export_statement lexical_declaration variable_declaration")
_SCRIPT_CONTAINERS = _nodes("class_declaration abstract_class_declaration class_body")
_TYPESCRIPT_QUERY = f"""{_SCRIPT_QUERY}
    (abstract_class_declaration name: (_) @type)
    (interface_declaration name: (_) @type)
    (type_alias_declaration name: (_) @type)
    (enum_declaration name: (_) @type)
    (function_signature name: (_) @other)
    (method_signature name: (_) @other)
    (abstract_method_signature name: (_) @other)
    (property_signature name: (_) @other)
    (public_field_definition name: (_) @other)
    (enum_body (property_identifier) @other)
    (enum_assignment name: (_) @other)
    (internal_module name: (identifier) @other)
"""
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    "language",
    _SCRIPT_QUERY + "(field_definition property: (_) @other)",
    _SCRIPT_TOP_LEVEL,
    _SCRIPT_CONTAINERS,
)
_TYPESCRIPT, _TSX = (
    Grammar("tree_sitter_typescript", function, _TYPESCRIPT_QUERY, _SCRIPT_TOP_LEVEL, _SCRIPT_CONTAINERS)
    for function in ("language_typescript", "language_tsx")
)

_C = Grammar(
    "tree_sitter_c",
    "language",
    """
    (function_definition declarator: [
      (function_declarator declarator: (identifier) @function)
      (pointer_declarator declarator: (function_declarator declarator: (identifier) @function))])
    (struct_specifier name: (type_identifier) @type body: (_))
    (union_specifier name: (type_identifier) @type body: (_))
    (enum_specifier name: (type_identifier) @type body: (_))
    (type_definition declarator: (type_identifier) @type)
    (init_declarator declarator: (identifier) @variable)
    (declaration declarator: (identifier) @other)
    (function_declarator declarator: (identifier) @other)
    (pointer_declarator declarator: [(identifier) (field_identifier) (type_identifier)] @other)
    (array_declarator declarator: [(identifier) (field_identifier) (type_identifier)] @other)
    (field_declaration declarator: (field_identifier) @other)
    (enumerator name: (identifier) @other)
    (preproc_def name: (identifier) @other)
    (preproc_function_def name: (identifier) @other)
    [(comment) (string_literal)] @prose
    """,
    _nodes("function_definition pointer_declarator declaration type_definition"),
    _nodes(""),
)

_JAVA = Grammar(
    "tree_sitter_java",
    "language",
    """
    (class_declaration name: (identifier) @type)
    (interface_declaration name: (identifier) @type)
    (enum_declaration name: (identifier) @type)
    (record_declaration name: (identifier) @type)
    (annotation_type_declaration name: (identifier) @type)
    (method_declaration name: (identifier) @method)
    (variable_declarator name: (identifier) @other)
    (enum_constant name: (identifier) @other)
    (annotation_type_element_declaration name: (identifier) @other)
    (record_declaration parameters: (formal_parameters (formal_parameter name: (identifier) @other)))
    (import_declaration) @import
    [(line_comment) (block_comment) (string_literal)] @prose
    """,
    _nodes(""),
    _nodes(
        "class_declaration class_body interface_declaration interface_body "
        "enum_declaration enum_body enum_body_declarations record_declaration"
    ),
)

# By language, or by suffix where that has a grammar of its own.
GRAMMARS: Mapping[str, Grammar] = {
    "python": _PYTHON,
    "go": _GO,
    "rust": _RUST,
    "typescript": _TYPESCRIPT,
    ".tsx": _TSX,
    "javascript": _JAVASCRIPT,
    "c": _C,
    "java": _JAVA,
}
