"""Labelled sites with invented details, which add to the real ones in training."""
