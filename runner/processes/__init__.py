"""Starts, times, measures and ends the processes of one backend."""
