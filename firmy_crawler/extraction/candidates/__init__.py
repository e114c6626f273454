"""Rules that propose candidates. A module here with a `find(document)` function runs on every page."""
