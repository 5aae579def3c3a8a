"""Drives one backend: its workspace, processes, steps and samples."""
