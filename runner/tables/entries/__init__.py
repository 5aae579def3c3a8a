"""Entries that describe one backend."""
