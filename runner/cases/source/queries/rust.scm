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

(function_item) @caller
(call_expression function: [
  (identifier) @call
  (scoped_identifier name: (identifier) @call)
  (field_expression field: (field_identifier) @call)])
(generic_function function: [
  (identifier) @call
  (scoped_identifier name: (identifier) @call)
  (field_expression field: (field_identifier) @call)])
; Calls among a macro's arguments are left out, since tools differ on whether to expand macros.
