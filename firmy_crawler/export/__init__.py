"""Writes a run's records as feeds, workbooks and reports."""
