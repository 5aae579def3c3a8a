"""YAML to Spec. Start at `loader.load_spec`."""
