"""Fetches a directory, list by list."""
