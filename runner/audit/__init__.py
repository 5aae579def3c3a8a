"""Checks of a result folder against itself, and against another."""
