"""Czech postal addresses."""
