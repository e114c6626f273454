"""Facts about a site as a whole: its country, what it says that it does, its platform, and whether it sells online."""
