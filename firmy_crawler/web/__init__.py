"""The report and the app."""
