"""Reads directory pages: pagination, entries and wrappers."""
