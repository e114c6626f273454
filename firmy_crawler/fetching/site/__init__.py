"""Which of a site's pages to fetch."""
