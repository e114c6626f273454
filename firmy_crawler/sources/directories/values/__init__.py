"""Takes an entry's contacts and other values from its card and its detail page."""
