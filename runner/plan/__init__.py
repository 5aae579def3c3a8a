"""Spec to Plan: which cells run, what each asks, and which are n/a. Nothing here runs or fetches."""
