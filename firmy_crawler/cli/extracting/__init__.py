"""Commands that work on saved pages."""
