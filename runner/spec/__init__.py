"""The resolved spec: frozen types that every later stage reads."""
