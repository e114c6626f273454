"""The settings of downloading. docs/crawling.md explains them."""

USER_AGENT = "firmy-crawler (reads companies' contact details; obeys robots.txt)"
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "cs,en;q=0.5",
}

# Politeness. A host gets one request at a time, and an IP address these limits from all shards together.
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 0.25
FIRMY_IP_CONCURRENCY = 8
FIRMY_IP_RATE = 20  # requests a second
FIRMY_RETRY_DELAY = 1

# Limits for a page, a site and a process.
DOWNLOAD_MAXSIZE = 6_000_000
DOWNLOAD_TIMEOUT = 20
FIRMY_SITE_PAGES = 7
FIRMY_SITE_BYTES = 15_000_000
FIRMY_SITE_SECONDS = 90
FIRMY_SITES_IN_PROGRESS = 100

FIRMY_CHROMIUM = None  # the browser's path, if it is not found
