"""Tells which records of different runs are one company, for decisions, forgetting and changes."""
