"""Rules that propose candidates for the record's values. Each `find(document)` in this package runs on every page."""
