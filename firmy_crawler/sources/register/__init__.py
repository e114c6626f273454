"""Selects companies by trade, place, size and age from the statistical office's register of economic subjects."""
