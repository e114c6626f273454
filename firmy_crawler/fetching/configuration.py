"""Sets Scrapy's downloader up for one of our spiders. The project's other spiders keep theirs."""

import logging
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.conf import closest_scrapy_cfg

from . import defaults

logger = logging.getLogger(__name__)

_OURS = f"{__package__}.downloader"
_STOCK = "scrapy.downloadermiddlewares"
HANDLER = f"{_OURS}.transport.handler.DownloadHandler"
# Scrapy's other middlewares stay as they are.
MIDDLEWARES = {
    f"{_OURS}.site_limits.SiteLimitsMiddleware": 90,
    # These two keep something of every host for ever. Ours keep it with the site.
    f"{_STOCK}.robotstxt.RobotsTxtMiddleware": None,
    f"{_OURS}.robots.RobotsMiddleware": 100,
    f"{_STOCK}.cookies.CookiesMiddleware": None,
    f"{_OURS}.cookies.CookiesMiddleware": 700,
    # It would leave a full page that refreshes to another. site/forwarding.py follows those of empty pages.
    f"{_STOCK}.redirect.MetaRefreshMiddleware": None,
    f"{_STOCK}.httpcompression.HttpCompressionMiddleware": None,
    f"{_OURS}.compression.CompressionMiddleware": 590,
    f"{_OURS}.certificates.CertificateCheckMiddleware": 890,
    # Behind the cache at 900, so that a cached answer costs no wait and no look-up.
    f"{_OURS}.certificates.CertificateNamesMiddleware": 910,
    f"{_OURS}.patience.PatienceMiddleware": 920,
    f"{_OURS}.private_addresses.AddressGuardMiddleware": 950,
    f"{_OURS}.rate_limits.AddressLimitMiddleware": 960,
}
# Turning off a middleware that we replace turns off ours.
SWITCHES = {
    f"{_STOCK}.robotstxt.RobotsTxtMiddleware": "ROBOTSTXT_OBEY",
    f"{_STOCK}.cookies.CookiesMiddleware": "COOKIES_ENABLED",
    f"{_STOCK}.redirect.MetaRefreshMiddleware": "METAREFRESH_ENABLED",
    f"{_STOCK}.httpcompression.HttpCompressionMiddleware": "COMPRESSION_ENABLED",
}


def configure_downloads(settings: BaseSettings) -> None:
    """For `Spider.from_crawler`. The defaults give way to the project's settings and to the command line."""
    settings.setmodule(defaults, "addon")
    if settings["DOWNLOAD_HANDLERS"].getpriority("https") == SETTINGS_PRIORITIES["project"]:
        logger.warning("The project's DOWNLOAD_HANDLERS do not apply to this spider, which has its own.")
    handlers = {"http": HANDLER, "https": HANDLER} | dict.fromkeys(["file", "data", "ftp", "s3"])
    settings["DOWNLOAD_HANDLERS"].update(handlers, "spider")
    # In the base, where -s DOWNLOADER_MIDDLEWARES adds to them and does not replace them.
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(MIDDLEWARES, "spider")
    for stock, switch in SWITCHES.items():
        if settings.getdict("DOWNLOADER_MIDDLEWARES").get(stock, 0) is None:
            settings.set(switch, False, settings.getpriority("DOWNLOADER_MIDDLEWARES") or "project")
    # Scrapy's list names Twisted's errors too, which the handler never raises and which are slow to import.
    settings.set("RETRY_EXCEPTIONS", ["scrapy.exceptions.DownloadFailedError"], "addon")
    if settings.getbool("HTTPCACHE_ENABLED") and not closest_scrapy_cfg():
        # With a settings module but no scrapy.cfg, Scrapy finds no data folder and drops the cache.
        settings.set("HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()), "cmdline")
