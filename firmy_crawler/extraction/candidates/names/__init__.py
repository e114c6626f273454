"""Names of organisations, brands and people."""
