"""Users' case files: YAML, JSON, JSON Lines and CSV."""
