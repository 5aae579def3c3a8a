"""Repos and installs: fetched once into a shared cache, and copied for each backend."""
