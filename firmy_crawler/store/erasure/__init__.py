"""Erases one company from every run."""
