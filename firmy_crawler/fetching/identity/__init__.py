"""Tells a site's own page from one that stands in its place: a seller's, a host's, a portal's or an error page."""
