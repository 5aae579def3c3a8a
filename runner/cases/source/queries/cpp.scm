; A constructor has no type. Inside its class it is left out, so that the class is declared once.
(function_definition type: (_) declarator: [
  (function_declarator declarator: [
    (identifier) @function (field_identifier) @method (qualified_identifier name: (identifier) @method)])
  (_ (function_declarator declarator: [
    (identifier) @function (field_identifier) @method (qualified_identifier name: (identifier) @method)]))])
(function_definition !type declarator: (function_declarator declarator: (qualified_identifier name: (identifier) @other)))
(class_specifier name: (type_identifier) @type body: (_))
(struct_specifier name: (type_identifier) @type body: (_))
(union_specifier name: (type_identifier) @type body: (_))
(enum_specifier name: (type_identifier) @type body: (_))
(type_definition declarator: (type_identifier) @type)
(alias_declaration name: (type_identifier) @type)
(init_declarator declarator: (identifier) @variable)
(declaration type: (_) declarator: [(identifier) @other (function_declarator declarator: (identifier) @other)])
(pointer_declarator declarator: [(identifier) @other (field_identifier) @other (function_declarator declarator: (identifier) @other)])
(reference_declarator [(identifier) @other (field_identifier) @other (function_declarator declarator: (identifier) @other)])
(function_declarator declarator: [(field_identifier) @other (qualified_identifier name: (qualified_identifier name: (identifier) @other))])
(_ name: (template_type name: (type_identifier) @other) body: (_))
(field_declaration declarator: (field_identifier) @other)
(enumerator name: (identifier) @other)
(namespace_definition name: (namespace_identifier) @other)
(preproc_def name: (identifier) @other)
(preproc_function_def name: (identifier) @other)
(using_declaration) @import
[(comment) (string_literal) (raw_string_literal)] @prose

(function_definition) @caller
(call_expression function: [
  (identifier) @call
  (field_expression field: (field_identifier) @call)
  (qualified_identifier name: (identifier) @call)])
