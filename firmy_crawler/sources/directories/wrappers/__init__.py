"""Selectors for one directory, written by a user or induced from a page."""
