"""Reads users' files: lists of sites, saved pages and records."""
