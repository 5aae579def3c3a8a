(field_definition property: (_) @other)
