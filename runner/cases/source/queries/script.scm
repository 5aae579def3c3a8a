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

[(function_declaration) (generator_function_declaration) (method_definition)] @caller
(variable_declarator name: (identifier) value: [(arrow_function) (function_expression)]) @caller
(call_expression function: [(identifier) @call (member_expression property: (property_identifier) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (property_identifier) @call)])
