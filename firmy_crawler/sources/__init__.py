"""Where companies come from."""
