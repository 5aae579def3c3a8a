"""Help for whoever writes a spec: a first one, a backend from a live server, and a trial of a backend."""
