"""Before measuring: fetch, install, identify, and decide what is left to do."""
