(method name: (identifier) @function)
(singleton_method name: (identifier) @method)
(class name: [(constant) @type (scope_resolution name: (constant) @type)])
(module name: [(constant) @type (scope_resolution name: (constant) @type)])
(assignment left: [(constant) @constant (identifier) @other])
(setter name: (identifier) @other)
(alias name: (_) @other)
(call
  method: (identifier) @_maker
  arguments: (argument_list (simple_symbol) @other)
  (#match? @_maker "^(attr|attr_reader|attr_writer|attr_accessor|define_method|alias_method|delegate)$"))
[(comment) (string_content) (heredoc_content)] @prose

[(method) (singleton_method)] @caller
(call method: (identifier) @call)
