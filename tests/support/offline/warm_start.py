"""The fork server of tests/support/crawls.py imports this once, so that its commands start with everything loaded."""

import gc
import pkgutil
from contextlib import suppress
from importlib import import_module

import pytest  # noqa: F401  Each forked process runs pytest's script again, as multiprocessing does with any main module.
from scrapy.settings import default_settings
from scrapy.utils.misc import load_object

import firmy_crawler
import tests.support.crawls  # noqa: F401
from tests.support.firms import firm

PACKAGES = [f"firmy_crawler.{name}" for name in ("cli", "runs", "export", "fetching", "store", "pipelines", "spiders")]
LIBRARIES = ["alembic.command", "scrapy.cmdline", "scrapy.pqueues", "scrapy.squeues", "sqlalchemy.dialects.sqlite"]

for package in [*PACKAGES, "scrapy.commands"]:
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        with suppress(ImportError):  # of an extra that is not installed
            if ".migrations." not in module.name:
                import_module(module.name)
for name in LIBRARIES:
    import_module(name)
for components in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
    for component in getattr(default_settings, components):
        load_object(component)

list(
    firmy_crawler.extract([{"url": f"https://hoblik.example{path}", "content": html} for path, html in firm().items()])
)
gc.freeze()
