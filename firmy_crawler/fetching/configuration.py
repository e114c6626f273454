"""Sets Scrapy's downloader up for one of our spiders. The project's other spiders keep theirs."""

import logging
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from .. import settings as our_settings
from ..errors import FirmyError
from ..scrapy_internals import has_scrapy_cfg
from ..vocabulary import vocabulary

logger = logging.getLogger(__name__)

HANDLER = f"{__package__}.handler.DownloadHandler"
MIDDLEWARES = {
    f"{__package__}.middlewares.RequestCheckMiddleware": 90,
    f"{__package__}.robots.RobotsMiddleware": 100,
    f"{__package__}.middlewares.CompressionMiddleware": 590,
    f"{__package__}.middlewares.ResponseCheckMiddleware": 610,
    f"{__package__}.middlewares.CookiesMiddleware": 700,
    # This sees a response first, so Retry-After holds even if the cache or a user's middleware replaces the response.
    f"{__package__}.middlewares.RetryDelayMiddleware": 920,
    # This comes after the cache at 900, so that a cached response costs no look-up.
    f"{__package__}.private_addresses.AddressGuardMiddleware": 950,
}
# Scrapy's middlewares that we replace, each with its setting. A user who turns such a middleware off turns off ours.
REPLACED = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": "ROBOTSTXT_OBEY",
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": "COOKIES_ENABLED",
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": "COMPRESSION_ENABLED",
    # It would leave a full page that refreshes to another. We follow only the refresh tags of empty pages.
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": "METAREFRESH_ENABLED",
}
# The starts of the names in settings.py that describe our own project, and stay out of the user's.
PROJECT_SETTINGS = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "ITEM_PIPELINES", "LOG")


def configure_downloads(settings: BaseSettings) -> None:
    """Adds our download handler, downloader middlewares and default values to a spider's settings.

    The project's settings and the command line override those defaults.
    """
    for name, value in vars(our_settings).items():
        if name.isupper() and not name.startswith(PROJECT_SETTINGS):
            settings.set(name, value, "addon")
    if settings["DOWNLOAD_HANDLERS"].getpriority("https") == SETTINGS_PRIORITIES["project"]:
        logger.warning("The project's DOWNLOAD_HANDLERS do not apply to this spider, which has its own.")
    handlers = {"http": HANDLER, "https": HANDLER} | dict.fromkeys(["file", "data", "ftp", "s3"])
    settings["DOWNLOAD_HANDLERS"].update(handlers, "spider")
    # Our middlewares go in the base setting, so that -s DOWNLOADER_MIDDLEWARES does not replace them.
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(MIDDLEWARES | dict.fromkeys(REPLACED), "spider")
    for stock, switch in REPLACED.items():
        if settings.getdict("DOWNLOADER_MIDDLEWARES").get(stock, 0) is None:
            settings.set(switch, False, settings.getpriority("DOWNLOADER_MIDDLEWARES") or "project")
    # The default RETRY_EXCEPTIONS has Twisted's errors, which our handler never raises and which import slowly.
    settings.set("RETRY_EXCEPTIONS", ["scrapy.exceptions.DownloadFailedError"], "addon")
    if settings.getbool("HTTPCACHE_ENABLED") and not has_scrapy_cfg():
        # With a settings module but no scrapy.cfg, Scrapy finds no data folder and drops the cache.
        settings.set("HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()), "cmdline")


def refuse_unsupported(settings: BaseSettings) -> None:
    """Raises FirmyError for a Scrapy setting that cannot work with our downloader, such as JOBDIR.

    If the setting comes from the project's settings module, it may be meant for other spiders, so a warning is logged
    instead.
    """
    if any(settings["DOWNLOAD_HANDLERS"].get(scheme) != HANDLER for scheme in ("http", "https")):
        raise FirmyError(
            "DOWNLOAD_HANDLERS cannot work for http and https with this spider: "
            "another handler would not keep to the address that was checked. Use a proxy or a downloader middleware."
        )
    problems = {
        name: reason
        for name, reason in vocabulary("settings", __package__)["unsupported"].items()
        # Values are compared as text because the command line gives text. All empty values count as equal.
        if str(settings[name] or 0) != str(vars(default_settings).get(name) or 0)
    }
    if not settings.getbool("ROBOTSTXT_OBEY"):
        problems["ROBOTSTXT_OBEY"] = "it always obeys robots.txt. With a directory's leave, use -a permitted=yes"
    for name, reason in problems.items():
        message = f"{name} cannot work with this spider: {reason}"
        if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]:
            raise FirmyError(message)
        logger.warning("%s. It still holds for the project's other spiders.", message)
