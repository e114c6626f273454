"""Fetches one site."""
