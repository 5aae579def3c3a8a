"""Stored samples as one typed frame."""
