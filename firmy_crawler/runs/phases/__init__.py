"""A run from its opening to its summary."""
