"""Sets Scrapy's downloader up for one of our spiders. The project's other spiders keep theirs."""

import logging
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.conf import closest_scrapy_cfg

from ..errors import FirmyError
from . import defaults

logger = logging.getLogger(__name__)

_OURS = f"{__package__}.downloader"
_STOCK = "scrapy.downloadermiddlewares"
HANDLER = f"{_OURS}.handler.DownloadHandler"
# Scrapy's other middlewares stay as they are.
MIDDLEWARES = {
    f"{_OURS}.site_limits.SiteLimitsMiddleware": 90,
    # These two keep something of every host for ever. Ours keep it with the site.
    f"{_STOCK}.robotstxt.RobotsTxtMiddleware": None,
    f"{_OURS}.robots.RobotsMiddleware": 100,
    f"{_STOCK}.cookies.CookiesMiddleware": None,
    f"{_OURS}.session.CookiesMiddleware": 700,
    # It would leave a full page that refreshes to another. site/entrances.py follows only those of empty pages.
    f"{_STOCK}.redirect.MetaRefreshMiddleware": None,
    f"{_STOCK}.httpcompression.HttpCompressionMiddleware": None,
    f"{_OURS}.compression.CompressionMiddleware": 590,
    f"{_OURS}.site_limits.RedirectCheckMiddleware": 610,
    f"{_OURS}.certificates.CertificateCheckMiddleware": 890,
    # These come after the cache at 900, so that a cached response costs no wait and no look-up.
    f"{_OURS}.certificates.CertificateNamesMiddleware": 910,
    f"{_OURS}.pacing.HostDelayMiddleware": 920,
    f"{_OURS}.private_addresses.AddressGuardMiddleware": 950,
    f"{_OURS}.pacing.AddressLimitMiddleware": 960,
}
# Turning off a middleware that we replace turns off ours.
SWITCHES = {
    f"{_STOCK}.robotstxt.RobotsTxtMiddleware": "ROBOTSTXT_OBEY",
    f"{_STOCK}.cookies.CookiesMiddleware": "COOKIES_ENABLED",
    f"{_STOCK}.redirect.MetaRefreshMiddleware": "METAREFRESH_ENABLED",
    f"{_STOCK}.httpcompression.HttpCompressionMiddleware": "COMPRESSION_ENABLED",
}

# The names of Scrapy's settings that cannot work for our spiders, under the reason or what to use instead.
UNSUPPORTED = {
    "the store keeps the queue, and the same command continues a run": "JOBDIR",
    "sites wait in the store, and `firmy schedule` spreads them over machines": (
        "SCHEDULER DUPEFILTER_CLASS DEPTH_PRIORITY"
    ),
    "use FIRMY_SITE_PAGES": "DEPTH_LIMIT",
    "use FIRMY_IP_CONCURRENCY": "CONCURRENT_REQUESTS_PER_IP",
    "requests pass no spider middleware": "URLLENGTH_LIMIT REFERRER_POLICY HTTPERROR_ALLOWED_CODES HTTPERROR_ALLOW_ALL",
    "a refresh tag is followed only from an all but empty page": "METAREFRESH_MAXDELAY METAREFRESH_IGNORE_TAGS",
    "the guard against private addresses looks names up itself": "TWISTED_DNS_RESOLVER DNS_RESOLVER DNSCACHE_SIZE",
    "TLS is Python's and not Twisted's; DOWNLOAD_TLS_MIN_VERSION and DOWNLOADER_CLIENT_TLS_CIPHERS work": (
        "DOWNLOADER_CLIENTCONTEXTFACTORY DOWNLOADER_CLIENT_TLS_METHOD"
    ),
}


def configure_downloads(settings: BaseSettings) -> None:
    """Adds our handler, middlewares and defaults. The project's settings and the command line override the defaults."""
    settings.setmodule(defaults, "addon")
    if settings["DOWNLOAD_HANDLERS"].getpriority("https") == SETTINGS_PRIORITIES["project"]:
        logger.warning("The project's DOWNLOAD_HANDLERS do not apply to this spider, which has its own.")
    handlers = {"http": HANDLER, "https": HANDLER} | dict.fromkeys(["file", "data", "ftp", "s3"])
    settings["DOWNLOAD_HANDLERS"].update(handlers, "spider")
    # Ours go in the base setting, so that -s DOWNLOADER_MIDDLEWARES adds to them and does not replace them.
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(MIDDLEWARES, "spider")
    for stock, switch in SWITCHES.items():
        if settings.getdict("DOWNLOADER_MIDDLEWARES").get(stock, 0) is None:
            settings.set(switch, False, settings.getpriority("DOWNLOADER_MIDDLEWARES") or "project")
    # Scrapy's list names Twisted's errors too, which the handler never raises and which are slow to import.
    settings.set("RETRY_EXCEPTIONS", ["scrapy.exceptions.DownloadFailedError"], "addon")
    if settings.getbool("HTTPCACHE_ENABLED") and not closest_scrapy_cfg():
        # With a settings module but no scrapy.cfg, Scrapy finds no data folder and drops the cache.
        settings.set("HTTPCACHE_DIR", str(Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()), "cmdline")


def refuse_unsupported(settings: BaseSettings) -> None:
    """Raises for a setting that cannot work with our downloader.

    An unsupported one in the project's own settings only gets a warning, since it may be meant for other spiders.
    """
    if any(settings["DOWNLOAD_HANDLERS"].get(scheme) != HANDLER for scheme in ("http", "https")):
        raise FirmyError(
            "DOWNLOAD_HANDLERS cannot work for http and https with this spider: "
            "another handler would not keep to the address that was checked. Use a proxy or a downloader middleware."
        )
    problems = {
        name: reason
        for reason, names in UNSUPPORTED.items()
        for name in names.split()
        if _is_changed(settings[name], vars(default_settings).get(name))
    }
    if not settings.getbool("ROBOTSTXT_OBEY"):
        problems["ROBOTSTXT_OBEY"] = "it always obeys robots.txt. With a directory's leave, use -a permitted=yes"
    for name, reason in problems.items():
        message = f"{name} cannot work with this spider: {reason}"
        if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]:
            raise FirmyError(message)
        logger.warning("%s. It still holds for the project's other spiders.", message)


def _is_changed(value: object, default: object) -> bool:
    """Returns whether a setting differs from its default. All empty values count as the same."""
    return str(value or 0) != str(default or 0)  # The command line gives text.
