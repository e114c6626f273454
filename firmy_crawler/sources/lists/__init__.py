"""Reads the user's own list of companies."""
