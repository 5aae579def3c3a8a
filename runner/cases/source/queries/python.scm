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

(function_definition) @caller
(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
