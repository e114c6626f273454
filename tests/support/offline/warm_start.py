"""The fork server of tests/support/crawls.py imports this once, so that its commands start with everything loaded."""

import gc
import io
import pkgutil
from contextlib import redirect_stdout, suppress
from importlib import import_module
from unittest.mock import patch

import pytest  # noqa: F401  Each forked process runs pytest's script again, as multiprocessing does with any main module.
from scrapy.settings import default_settings
from scrapy.utils.misc import load_object

import firmy_crawler
import tests.support.crawls  # noqa: F401
from firmy_crawler.cli.main import main
from firmy_crawler.runs import outages
from tests.support.firms import firm

PACKAGES = [f"firmy_crawler.{name}" for name in ("cli", "runs", "export", "fetching", "store", "pipelines", "spiders")]
LIBRARIES = ["scrapy.cmdline", "scrapy.dupefilters", "scrapy.exporters", "scrapy.pqueues", "scrapy.squeues"]
LIBRARIES += ["openai", "psycopg", "twisted.internet.asyncioreactor"]

for package in [*PACKAGES, "scrapy.commands"]:
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        if not module.name.endswith("migrations.env"):  # a script that runs only under Alembic
            with suppress(ImportError):  # of an extra that is not installed
                import_module(module.name)
for name in LIBRARIES:
    with suppress(ImportError):
        import_module(name)
for components in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
    for component in getattr(default_settings, components):
        load_object(component)

list(
    firmy_crawler.extract([{"url": f"https://hoblik.example{path}", "content": html} for path, html in firm().items()])
)
# Typer loads much of itself only when it first reads a command line.
with patch("sys.argv", ["firmy", "--version"]), redirect_stdout(io.StringIO()), suppress(SystemExit):
    main()
outages.PAUSE_SECONDS = 0.1  # A dead site waits twice this long for a sign of an outage.
gc.freeze()
