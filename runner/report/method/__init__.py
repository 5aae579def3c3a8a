"""A spec's method and fairness, in words."""
