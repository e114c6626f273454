"""Sets Scrapy's downloader up for one of our spiders. The project's other spiders keep theirs."""

from scrapy.settings import BaseSettings

from . import defaults


def configure_downloads(settings: BaseSettings) -> None:
    """For `Spider.update_settings`. The defaults give way to the project's settings and to the command line."""
    settings.setmodule(defaults, "addon")
    handler = "firmy_crawler.crawl.downloader.handler.DownloadHandler"
    handlers = {"http": handler, "https": handler} | dict.fromkeys(["file", "data", "ftp", "s3"])
    settings["DOWNLOAD_HANDLERS"].update(handlers, "spider")
    cache = {"scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900}
    settings.set("DOWNLOADER_MIDDLEWARES_BASE", cache, "spider")
