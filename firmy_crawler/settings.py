"""Scrapy's settings. `-s NAME=VALUE` changes one for a crawl, and docs/crawling.md explains the limits."""

from .export import formats

BOT_NAME = "firmy_crawler"
SPIDER_MODULES = ["firmy_crawler.spiders"]
COMMANDS_MODULE = "firmy_crawler.runs.commands"

ITEM_PIPELINES = {
    "firmy_crawler.pipelines.read.ReadPipeline": 100,
    "firmy_crawler.pipelines.metadata.MetadataPipeline": 200,
    "firmy_crawler.pipelines.regex.RegexPipeline": 300,
    "firmy_crawler.pipelines.ml.MlPipeline": 400,
    "firmy_crawler.pipelines.aggregate.AggregatePipeline": 500,
    "firmy_crawler.pipelines.store.StorePipeline": 600,
}
FEED_EXPORTERS = formats.FEED_EXPORTERS
FEED_STORAGES = formats.FEED_STORAGES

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
FIRMY_OUTAGE_SECONDS = 120

FIRMY_CZ_URL = "https://www.firmy.cz"
FIRMY_DIRECTORY_DELAY = 1
FIRMY_CHROMIUM = None  # the browser's path, if it is not on PATH
FIRMY_SCRAPYD_PROJECT = BOT_NAME

DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["http", "https"], "firmy_crawler.crawl.downloader.handler.DownloadHandler"),
    **dict.fromkeys(["file", "data", "ftp", "s3"]),
}
# crawl/fetcher.py and crawl/handler.py do the jobs of Scrapy's middlewares site by site, and so keep nothing once a
# site is done. The cache, and any middleware in DOWNLOADER_MIDDLEWARES, work as usual.
DOWNLOADER_MIDDLEWARES_BASE = {"scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900}

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 0  # crawl/progress.py reports sites instead
