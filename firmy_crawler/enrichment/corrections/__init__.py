"""The user's corrections: reading typed values, and applying them to records."""
