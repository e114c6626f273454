"""Scrapy's settings. `-s NAME=VALUE` changes one for a crawl, and docs/crawling.md explains the limits."""

from .crawl.defaults import *  # noqa: F403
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

FIRMY_OUTAGE_SECONDS = 120

FIRMY_CZ_URL = "https://www.firmy.cz"
FIRMY_DIRECTORY_DELAY = 1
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
