"""Finds a company's website from its name or IČO: where to look, and what counts as proof."""
