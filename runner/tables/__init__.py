"""Layouts to filled tables."""
