"""Rules that propose candidates, one module a kind of value."""
