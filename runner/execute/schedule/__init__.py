"""Gives the backends of a group their turns."""
