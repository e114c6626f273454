"""Invented company sites, with a directory, places and a register, served on loopback.

In `data`, places.geojsonl has the form of Overture Maps' files, and register.csv that of the statistical office's.
"""
