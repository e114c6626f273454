"""The optional browser."""
