"""All the English that tables hold. It is written here from typed values, and never read back."""
