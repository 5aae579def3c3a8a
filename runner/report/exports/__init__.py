"""Samples, tables and cases as files for other programs."""
