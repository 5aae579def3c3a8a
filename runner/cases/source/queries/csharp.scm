(class_declaration name: (identifier) @type)
(interface_declaration name: (identifier) @type)
(struct_declaration name: (identifier) @type)
(enum_declaration name: (identifier) @type)
(record_declaration name: (identifier) @type)
(delegate_declaration name: (identifier) @type)
(method_declaration name: (identifier) @method)
(local_function_statement name: (identifier) @other)
(property_declaration name: (identifier) @other)
(event_declaration name: (identifier) @other)
(variable_declarator name: (identifier) @other)
(enum_member_declaration name: (identifier) @other)
(record_declaration (parameter_list (parameter name: (identifier) @other)))
(using_directive name: (identifier) @other)
(using_directive) @import
[(comment) (string_literal) (verbatim_string_literal) (raw_string_literal) (string_content)] @prose

[(method_declaration) (constructor_declaration) (property_declaration)] @caller
(invocation_expression function: [(identifier) @call (member_access_expression name: (identifier) @call)])
(object_creation_expression type: (identifier) @call)
