# yaml-language-server: $schema=../schemas/spec.schema.json
include: [../tasks.yaml]

backends:
  ast-grep:
    about: ast-grep parses the repo anew for every question, and matches syntax. It keeps no index.
    install: {pypi: [ast-grep-cli==0.51.1]}
    version: {run: [ast-grep, --version], match: 'ast-grep ([\d.]+)'}
    # For each language, the kinds of node that declare a name, hold locals (body) and are names; and rules for the
    # declaration of a method, the use of a member and of any other name (free), and a name that is called.
    vars:
      python: function_definition, class_definition, assignment
      python_body: function_definition
      python_method: "inside: {kind: class_definition, stopBy: end}"
      python_names: identifier
      python_member: "inside: {kind: attribute, field: attribute}"
      python_free: &no-member >-
        not: {follows: {regex: '^\.$', follows: {regex: '^(self|this)$|\)$'} } }
      python_called: >-
        any: [inside: &call {kind: call, field: function}, inside: {kind: attribute, field: attribute, inside: *call}]
      go: function_declaration, method_declaration, method_elem, type_spec, type_alias, const_spec, var_spec
      go_body: block
      go_method: "kind: 'method_declaration, method_elem'"
      go_names: identifier, field_identifier, type_identifier
      go_member: "kind: field_identifier"
      go_free: *no-member
      go_called: >-
        any: [inside: &call {kind: call_expression, field: function},
        inside: {kind: selector_expression, field: field, inside: *call}]
      rust: >-
        function_item, function_signature_item, struct_item, enum_item, union_item, trait_item, type_item,
        const_item, static_item, macro_definition
      rust_body: block
      rust_method: "inside: {kind: 'impl_item, trait_item', stopBy: end}"
      rust_names: identifier, field_identifier, type_identifier
      # A macro's arguments are not parsed, so there the name's neighbours must tell.
      rust_member: >-
        any: [kind: field_identifier, inside: {kind: scoped_identifier, field: name}, follows: {regex: '^(\.|::)$'}]
      rust_free: >-
        not: {any: [kind: field_identifier, follows: {regex: '^\.$'}]}
      rust_called: >-
        any: [inside: &call {kind: "call_expression, generic_function", field: function},
        inside: {kind: field_expression, field: field, inside: *call}, inside: {kind: scoped_identifier, field: name, inside: *call},
        precedes: {kind: token_tree, regex: '^\('}]
      javascript: function_declaration, generator_function_declaration, class_declaration, method_definition, variable_declarator
      javascript_body: statement_block
      javascript_method: "kind: method_definition"
      javascript_names: identifier, property_identifier, shorthand_property_identifier
      javascript_member: &property "inside: {kind: member_expression, field: property}"
      javascript_free: *no-member
      javascript_called: &script-call >-
        any: [inside: &call {any: [kind: call_expression, kind: new_expression]},
        inside: {kind: member_expression, field: property, inside: *call}, follows: {regex: '^<$'}]
      typescript: >-
        function_declaration, generator_function_declaration, class_declaration, abstract_class_declaration,
        method_definition, method_signature, variable_declarator, interface_declaration, type_alias_declaration,
        enum_declaration
      typescript_body: statement_block
      typescript_method: "kind: 'method_definition, method_signature'"
      typescript_names: identifier, property_identifier, shorthand_property_identifier, type_identifier
      typescript_member: *property
      typescript_free: *no-member
      typescript_called: *script-call
      java: >-
        class_declaration, interface_declaration, enum_declaration, record_declaration, annotation_type_declaration,
        method_declaration, variable_declarator, enum_constant
      java_body: block
      java_names: identifier, type_identifier
      java_member: "not: {inside: {kind: 'argument_list, formal_parameter, binary_expression, assignment_expression'}}"
      java_free: *no-member
      java_called: "inside: {kind: method_invocation, field: name}"
      csharp: >-
        class_declaration, interface_declaration, struct_declaration, enum_declaration, record_declaration,
        delegate_declaration, method_declaration, property_declaration, variable_declarator
      csharp_names: identifier
      c: function_declarator, init_declarator, type_definition, struct_specifier, union_specifier, enum_specifier, preproc_def, preproc_function_def
      c_names: identifier, field_identifier, type_identifier
      cpp: >-
        function_declarator, init_declarator, type_definition, struct_specifier, union_specifier, enum_specifier,
        class_specifier, alias_declaration, preproc_def, preproc_function_def
      cpp_names: identifier, field_identifier, type_identifier, namespace_identifier
      ruby: method, singleton_method, class, module, assignment
      ruby_names: identifier, constant
    each_task:
      except: [file-overview]
      ok_exit: [0, 1]
      languages: [python, go, rust, typescript, javascript, java, csharp, c, cpp, ruby]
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
            {% for language in ["python", "go", "rust", "javascript", "typescript", "tsx", "java", "csharp", "c", "cpp", "ruby"] %}
            {% set name = ("(^|::)" ~ case.symbol | regex_escape ~ "$") | tojson -%}
            ---
            id: {{ language }}
            language: {{ language }}
            rule:
              kind: {{ vars[language | replace("tsx", "typescript")] }}
              {% if language in ["c", "cpp"] -%}
              not: {kind: "struct_specifier, union_specifier, enum_specifier{{ ', class_specifier' if language == 'cpp' else '' }}", not: {has: {field: body, regex: .} } }
              {% endif -%}
              any:
                - has: {field: name, regex: {{ name }} }
                {% if language in ["python", "ruby"] %}- has: {field: left, regex: {{ name }} }{% endif %}
                {% if language in ["c", "cpp"] %}- has: {field: declarator, regex: {{ name }} }{% endif %}
            {% endfor %}
        caveat: A rule for each language, which lists the nodes that declare a name.
      references:
        run:
          - ast-grep
          - scan
          - --files-with-matches
          - --inline-rules
          - |
            {% for language in ["python", "go", "rust", "javascript", "typescript", "tsx", "java", "csharp", "c", "cpp", "ruby"] %}
            ---
            id: {{ language }}
            language: {{ language }}
            rule:
              kind: {{ vars[language | replace("tsx", "typescript") ~ "_names"] }}
              regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }}
            {% endfor %}
        caveat: Lists the files whose code holds an identifier of that name, and gives no lines.
      go-to-definition:
        # It looks in the file of the use first, and then everywhere.
        first:
          - run:
              - ast-grep
              - scan
              - --files-with-matches
              - --inline-rules
              # No local declaration; for Type.name, one in that type; for a bare name, no method.
              - &declaration |
                {% for language in [repo.language, "tsx"] if language != "tsx" or repo.language == "typescript" %}
                ---
                id: d
                language: {{ language }}
                rule:
                  kind: {{ vars[repo.language ~ "_names"] }}
                  regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }}
                  any:
                    - inside: {field: name, matches: declares}
                    {% if language == "python" %}- inside: {field: left, matches: declares}{% endif %}
                utils:
                  declares:
                    kind: {{ vars[repo.language] }}
                    all:
                      - not: {inside: {kind: {{ vars[repo.language ~ "_body"] }}, stopBy: end} }
                {%- if case.qualified == case.symbol and language != "java" %}
                      - not: { {{ vars[repo.language ~ "_method"] }} }
                {%- elif case.qualified != case.symbol and case.qualified[:2].istitle() and case.qualified[:4] != "Self" and language not in ["go", "python"] %}
                      - inside:
                          stopBy: end
                          has:
                            field: {{ "type" if language == "rust" else "name" }}
                            regex: {{ ("^" ~ case.qualified.replace("::", ".").split(".")[-2:][0] | regex_escape ~ "\\b") | tojson }}
                {%- endif %}
                {% endfor %}
              - --
              - "{{ case.file }}"
            ok_exit: [0, 1]
            pick: {pattern: '^(?P<file>.+)|\A\Z'}
        run: [ast-grep, scan, --report-style=short, --inline-rules, *declaration, --, "{{ picked.file or '.' }}"]
        languages: &compiled [python, go, rust, typescript, javascript, java]
        caveat: Matches declarations by name and by their place in the syntax. It knows no variable's type.
      find-uses:
        run:
          - ast-grep
          - scan
          - --report-style=short
          - --inline-rules
          - |
            {% for language in [repo.language, "tsx"] if language != "tsx" or repo.language == "typescript" %}
            ---
            id: u
            language: {{ language }}
            rule:
              kind: {{ vars[repo.language ~ "_names"] }}
              regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }}
              all:
                - not: {inside: {kind: "{{ vars[repo.language] }}", field: name} }
                - {{ vars[repo.language ~ ("_free" if case.qualified == case.symbol else "_member")] }}
            {% endfor %}
          # Go's unexported names stay in their folder.
          - &reach '{{ "./" ~ case.file.rpartition("/")[0] if repo.language == "go" and case.symbol[0].islower() else "." }}'
        languages: *compiled
        caveat: &by-name Matches by name and by syntax. It cannot tell whose a shared name is.
      find-callers:
        run:
          - ast-grep
          - scan
          - --report-style=short
          - --inline-rules
          - |
            {% for language in [repo.language, "tsx"] if language != "tsx" or repo.language == "typescript" %}
            ---
            id: u
            language: {{ language }}
            rule:
              kind: {{ vars[repo.language ~ "_names"] }}
              regex: {{ ("^" ~ case.symbol | regex_escape ~ "$") | tojson }}
              all:
                - {{ vars[repo.language ~ ("_free" if case.qualified == case.symbol else "_member")] }}
                - {{ vars[repo.language ~ "_called"] }}
            {% endfor %}
          - *reach
        languages: *compiled
        caveat: *by-name
      file-overview:
        run: [ast-grep, outline, --, "{{ case.file }}"]
      search-text:
        na: It matches whole syntax nodes, not text.
