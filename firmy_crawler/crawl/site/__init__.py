"""Which of a site's pages to fetch, and whether they are the site's own."""
