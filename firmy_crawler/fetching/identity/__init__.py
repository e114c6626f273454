"""Whether a page is the site's own, or stands in its place: a seller's, a host's, a portal's or an error."""
