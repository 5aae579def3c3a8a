"""What programs call, the command line among them. `runner.__all__` is the part that is promised."""
