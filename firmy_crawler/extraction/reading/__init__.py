"""Turns a page's HTML into visible lines, zones and links."""
