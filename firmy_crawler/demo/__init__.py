"""Invented company sites, with a directory, places and a register, served on loopback."""
