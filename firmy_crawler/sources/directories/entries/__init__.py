"""Finds a list's entries, and reads each."""
