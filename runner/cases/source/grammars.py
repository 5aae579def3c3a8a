"""Which tree-sitter grammar reads each language, and which files of queries/ it is asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Grammar:
    """In a query, a name is captured as its kind:

    @function, @type, @method, @constant or @variable; the census makes a nested one @other, which is any
    further way to declare a name. @alias overrules them all.
    @import marks a statement that only passes names on, @prose a comment or a string, @caller a function
    that has a name, and @call the name that a call is made by.
    """

    module: str
    function: str
    queries: tuple[str, ...]
    # Nodes that may stand between the root and a top-level declaration's name.
    top_level: frozenset[str]
    # Further nodes that may stand between the root and a method's name.
    containers: frozenset[str]

    @property
    def query(self) -> str:
        folder = files("runner.cases.source") / "queries"
        return "".join((folder / f"{name}.scm").read_text(encoding="utf-8") for name in self.queries)


def _nodes(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _script(module: str, function: str, dialect: str) -> Grammar:
    return Grammar(
        module,
        function,
        ("script", dialect),
        _nodes("export_statement lexical_declaration variable_declaration"),
        _nodes("class_declaration abstract_class_declaration class_body"),
    )


# By language, or by suffix where that has a grammar of its own.
GRAMMARS: Mapping[str, Grammar] = {
    "python": Grammar(
        "tree_sitter_python",
        "language",
        ("python",),
        _nodes("decorated_definition expression_statement"),
        _nodes("class_definition block"),
    ),
    "go": Grammar(
        "tree_sitter_go",
        "language",
        ("go",),
        _nodes("type_declaration const_declaration var_declaration var_spec_list"),
        _nodes(""),
    ),
    "rust": Grammar(
        "tree_sitter_rust", "language", ("rust",), _nodes(""), _nodes("impl_item trait_item declaration_list")
    ),
    "typescript": _script("tree_sitter_typescript", "language_typescript", "typescript"),
    ".tsx": _script("tree_sitter_typescript", "language_tsx", "typescript"),
    "javascript": _script("tree_sitter_javascript", "language", "javascript"),
    "c": Grammar(
        "tree_sitter_c",
        "language",
        ("c",),
        _nodes("function_definition pointer_declarator declaration type_definition"),
        _nodes(""),
    ),
    "cpp": Grammar(
        "tree_sitter_cpp",
        "language",
        ("cpp",),
        _nodes(
            "function_definition function_declarator pointer_declarator reference_declarator declaration "
            "type_definition template_declaration namespace_definition linkage_specification declaration_list "
            "preproc_ifdef"
        ),
        _nodes("class_specifier struct_specifier field_declaration_list"),
    ),
    "csharp": Grammar(
        "tree_sitter_c_sharp",
        "language",
        ("csharp",),
        _nodes("namespace_declaration file_scoped_namespace_declaration declaration_list"),
        _nodes("class_declaration struct_declaration interface_declaration record_declaration"),
    ),
    "ruby": Grammar(
        "tree_sitter_ruby",
        "language",
        ("ruby",),
        _nodes("module class body_statement"),
        _nodes("module class singleton_class"),
    ),
    "java": Grammar(
        "tree_sitter_java",
        "language",
        ("java",),
        _nodes(""),
        _nodes(
            "class_declaration class_body interface_declaration interface_body "
            "enum_declaration enum_body enum_body_declarations record_declaration"
        ),
    ),
}
