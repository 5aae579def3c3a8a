"""Draws analysed tables, and exports samples. Nothing here computes a result."""
