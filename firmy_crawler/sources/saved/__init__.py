"""Reads saved pages, records and labels."""
