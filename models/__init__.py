"""Trained weights. See README.md in this folder."""
