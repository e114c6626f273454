"""Commands that start and follow crawls."""
