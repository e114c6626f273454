"""Decides which of a site's pages to fetch."""
