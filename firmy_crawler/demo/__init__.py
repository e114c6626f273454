"""An invented directory and invented company sites, served on loopback."""
