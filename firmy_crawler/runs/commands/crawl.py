"""Replaces `scrapy crawl` with a command whose exit code shows a failure, and whose log on the screen is quiet."""

import gc
import logging
import sys
from argparse import Namespace
from pathlib import Path

from scrapy.exceptions import UsageError

from ...export import FEED_EXPORTERS
from ...scrapy_internals import CrawlCommand
from ..launch import YOUNG_OBJECTS, run_spider, write_ending

logger = logging.getLogger("firmy_crawler")


class Command(CrawlCommand):
    def process_options(self, args: list[str], opts: Namespace) -> None:
        """Adds our output formats to `-O`, and makes WARNING the default log level unless the log goes to a file."""
        assert self.settings is not None
        gc.set_threshold(YOUNG_OBJECTS)  # Fewer garbage collections speed up the imports that follow.
        # Scrapy checks the format of -O before it knows the spider, and another spider's CSV must stay Scrapy's.
        known = self.settings["FEED_EXPORTERS_BASE"]
        known.update({name: path for name, path in FEED_EXPORTERS.items() if name not in known}, "addon")
        super().process_options(args, opts)
        if self.settings["LOG_LEVEL"] == "INFO" and not self.settings["LOG_FILE"]:
            # The run prints its own summary, so Scrapy's INFO lines are hidden. The user's `-L INFO` overrides this.
            self.settings.set("LOG_LEVEL", "WARNING", "project")

    def run(self, args: list[str], opts: Namespace) -> None:
        """Runs the spider, sets the exit code, and prints why the run did not finish."""
        if len(args) != 1:
            raise UsageError(f"Name one spider and no unknown options, not {' '.join(args)!r}", print_help=not args)
        assert self.crawler_process is not None and self.settings is not None
        ending = run_spider(self.crawler_process, args[0], opts.spargs)
        self.exitcode = ending.code
        if path := self.settings["FIRMY_ENDING_FILE"]:  # The web app reads from this file how the crawl ended.
            write_ending(ending, Path(path))
        if ending.message:
            if self.settings["LOG_FILE"]:
                logger.error("%s", ending.message)
            print(f"firmy: {ending.message}", file=sys.stderr)
