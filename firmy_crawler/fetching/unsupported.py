"""Scrapy's settings that cannot work for our spiders, each with the reason or with what to use instead."""

import logging

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from ..errors import FirmyError
from .configuration import HANDLER

logger = logging.getLogger(__name__)

REASONS = {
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


def refuse_unsupported(settings: BaseSettings) -> None:
    """A setting of the whole project may be meant for its other spiders, so that gets only a warning."""
    if any(settings["DOWNLOAD_HANDLERS"].get(scheme) != HANDLER for scheme in ("http", "https")):
        raise FirmyError(
            "DOWNLOAD_HANDLERS cannot work for http and https with this spider: "
            "another handler would not keep to the address that was checked. Use a proxy or a downloader middleware."
        )
    problems = {
        name: reason
        for reason, names in REASONS.items()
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
    return str(value or 0) != str(default or 0)  # the command line gives text
