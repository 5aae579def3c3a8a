"""Estimates and verdicts: numbers in, numbers out."""
