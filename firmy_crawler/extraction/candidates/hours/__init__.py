"""Weekly opening hours."""
