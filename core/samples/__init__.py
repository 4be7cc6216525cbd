"""The immutable sample and array files."""
