"""Reads the name, link and website of each entry, and judges whether they make a list of companies."""
