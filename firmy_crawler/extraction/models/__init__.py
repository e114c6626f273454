"""Loads the trained models' weights, and applies those that name the industry and that tag text."""
