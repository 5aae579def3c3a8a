"""Where cases and their answers come from: files, generators and answer keys."""
