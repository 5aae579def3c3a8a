"""YAML as nodes that know where they were written, and the checks of their shape."""
