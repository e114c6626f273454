"""Reads each entry of a list."""
