"""Fits the pagination model."""
