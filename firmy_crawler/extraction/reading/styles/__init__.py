"""What a page's own styles hide, turn round or add."""
