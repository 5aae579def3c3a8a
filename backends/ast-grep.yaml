# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  ast-grep:
    about: ast-grep parses the repo anew for every question, and matches syntax. It keeps no index.
    install: {pypi: [ast-grep-cli==0.51.1]}
    version: {run: [ast-grep, --version], match: 'ast-grep ([\d.]+)'}
    vars:
      python: function_definition, class_definition, assignment
      go: function_declaration, method_declaration, method_elem, type_spec, type_alias, const_spec, var_spec
      rust: >-
        function_item, function_signature_item, struct_item, enum_item, union_item, trait_item, type_item,
        const_item, static_item, macro_definition
      javascript: function_declaration, generator_function_declaration, class_declaration, method_definition, variable_declarator
      typescript: >-
        function_declaration, generator_function_declaration, class_declaration, abstract_class_declaration,
        method_definition, method_signature, variable_declarator, interface_declaration, type_alias_declaration,
        enum_declaration
    tasks:
      index:
        na: It keeps no index.
      find-symbol:
        run:
          - ast-grep
          - scan
          - --files-with-matches
          - --inline-rules
          - |
            {% set name = ("^" ~ case.symbol | regex_escape ~ "$") | tojson %}
            {% for language, kinds in [("python", vars.python), ("go", vars.go), ("rust", vars.rust),
              ("javascript", vars.javascript), ("typescript", vars.typescript), ("tsx", vars.typescript)] %}
            ---
            id: {{ language }}
            language: {{ language }}
            rule:
              kind: {{ kinds }}
              any:
                - has: {field: name, regex: {{ name }} }
                {% if language == "python" %}- has: {field: left, regex: {{ name }} }{% endif %}
            {% endfor %}
        ok_exit: [0, 1]
        caveat: A rule for each of Python, Go, Rust, JavaScript and TypeScript, which lists the nodes that declare a name.
      file-overview:
        run: [ast-grep, outline, --, "{{ case.file }}"]
      references:
        run:
          - ast-grep
          - scan
          - --files-with-matches
          - --inline-rules
          - |
            {% set script = "identifier, property_identifier, shorthand_property_identifier" %}
            {% set compiled = "identifier, field_identifier, type_identifier" %}
            {% for language, kinds in [("python", "identifier"), ("go", compiled), ("rust", compiled), ("javascript", script),
              ("typescript", script ~ ", type_identifier"), ("tsx", script ~ ", type_identifier")] %}
            ---
            id: {{ language }}
            language: {{ language }}
            rule: {kind: "{{ kinds }}", regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }} }
            {% endfor %}
        ok_exit: [0, 1]
        caveat: Lists the files whose code holds an identifier of that name, and gives no lines.
      search-text:
        na: It matches whole syntax nodes, not text.
