"""Entries that set backends against each other."""
