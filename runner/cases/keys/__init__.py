"""Answer keys, made by no tool that is measured against them."""
