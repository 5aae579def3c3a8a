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

[(function_declaration) (method_declaration)] @caller
(call_expression function: [(identifier) @call (selector_expression field: (field_identifier) @call)])
