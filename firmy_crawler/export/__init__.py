"""Joins a run's records with what else is known, and writes them in each output format."""
