"""What a repo's source files declare."""
