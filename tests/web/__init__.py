"""The tests of the app and the report. They are a package, so that they can share one browser."""
