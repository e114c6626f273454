"""The crawl phase in one process."""
