"""Scrapy's settings. `-s NAME=VALUE` changes one for a crawl; the manual's reference explains them."""

BOT_NAME = "firmy_crawler"
SPIDER_MODULES = ["firmy_crawler.spiders"]
COMMANDS_MODULE = "firmy_crawler.runs.commands"

# Our spiders always have these, so setting ITEM_PIPELINES adds to them.
ITEM_PIPELINES = {
    "firmy_crawler.pipelines.read.ReadPipeline": 100,
    "firmy_crawler.pipelines.metadata.MetadataPipeline": 200,
    "firmy_crawler.pipelines.regex.RegexPipeline": 300,
    "firmy_crawler.pipelines.ml.MlPipeline": 400,
    "firmy_crawler.pipelines.aggregate.AggregatePipeline": 500,
    "firmy_crawler.pipelines.proof.ProofPipeline": 550,
    "firmy_crawler.pipelines.llm.LlmPipeline": 560,
    "firmy_crawler.pipelines.store.StorePipeline": 600,
}

USER_AGENT = "firmy-crawler (reads companies' contact details; obeys robots.txt)"
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "cs,en;q=0.5",
}
ROBOTSTXT_OBEY = True

# Politeness. A host gets one request at a time, and an IP address these limits from all shards together.
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 0.25
DOWNLOAD_DELAY_JITTER = 0
FIRMY_IP_CONCURRENCY = 8
FIRMY_IP_RATE = 20  # requests a second

RETRY_TIMES = 1
RETRY_HTTP_CODES = [408, 429, 500, 502, 503, 504, 522, 524]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the record says so
FIRMY_RETRY_DELAY = 1
HTTPCACHE_IGNORE_HTTP_CODES = [403, 407, *RETRY_HTTP_CODES]  # or a failure that has passed would be served for ever
REDIRECT_MAX_TIMES = 8

# Limits for a page, a site and a process.
DOWNLOAD_MAXSIZE = 6_000_000
DOWNLOAD_TIMEOUT = 20
FIRMY_SITE_PAGES = 7
FIRMY_QUESTION_PAGES = 6  # further requests, for the pages that the user's questions name
FIRMY_SITE_BYTES = 15_000_000
FIRMY_SITE_SECONDS = 90
FIRMY_SITES_IN_PROGRESS = 100
CONCURRENT_REQUESTS = 0  # no limit but the one on sites

FIRMY_CHROMIUM = None  # the browser's path, if it is not found
FIRMY_OUTAGE_SECONDS = 120
FIRMY_MAX_LOSS = 0.3  # a run fails if it cannot read a greater share of the sites that its last run read
FIRMY_CZ_URL = "https://www.firmy.cz"
FIRMY_DIRECTORY_DELAY = 1
FIRMY_SCRAPYD_PROJECT = BOT_NAME

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 0  # runs/progress.py reports sites instead
