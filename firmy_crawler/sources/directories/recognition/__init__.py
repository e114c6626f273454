"""Finds the part of a page that is its list, and cuts it into entries."""
