"""What a site says that it does, what it runs on, and whether it sells online."""
