"""Cases made from a repo itself."""
