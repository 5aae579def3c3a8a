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

(function_definition) @caller
(call_expression function: (identifier) @call)
