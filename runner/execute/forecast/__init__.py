"""How long a run will take, from the work that it holds and what such work has taken."""
