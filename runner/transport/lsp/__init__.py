"""Speaks the Language Server Protocol over stdio."""
