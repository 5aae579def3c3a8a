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

[(method_declaration) (constructor_declaration)] @caller
(method_invocation name: (identifier) @call)
(object_creation_expression type: [
  (type_identifier) @call
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])])
