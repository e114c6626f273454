"""Writes a run's leads and records."""
