"""Decides among a site's candidates and builds its record."""
