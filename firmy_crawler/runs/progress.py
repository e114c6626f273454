"""Shows how a run is going: a live display in a terminal, and plain lines elsewhere."""

import asyncio
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from ..errors import FirmyError
from ..scrapy_internals import log_handler
from ..store.database import Store
from ..store.queue import tally
from ..store.runs import Run
from ..store.schema import now

logger = logging.getLogger(__name__)

# The time between two updates, in a terminal and in a log.
TERMINAL_SECONDS = 0.5
LOG_SECONDS = 30
MAX_COUNTING_SHARE = 0.01  # of the time, which counting the sites in the store may take


class Progress:
    """The messages and the live display of one run."""

    def __init__(self) -> None:
        """Prepares the display on standard error. It appears only within `shown`."""
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False, redirect_stdout=False)
        self._in_terminal = sys.stderr.isatty()
        self._logged_at = time.monotonic()

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Within the block, keeps the live display on the terminal, with Scrapy's log scrolling above it."""
        with ExitStack() as cleanup:
            if self._in_terminal:
                cleanup.enter_context(self._live)
                if type(log := log_handler()) is logging.StreamHandler:
                    cleanup.callback(log.setStream, log.stream)
                    # The display has replaced sys.stderr with a stream that prints above the display.
                    log.setStream(sys.stderr)
            yield

    def say(self, *lines: str) -> None:
        """Prints lines for the user and logs them. Outside a terminal, a log level above WARNING hides them."""
        log = log_handler()
        for line in lines:
            if not (self._in_terminal and type(log) is logging.StreamHandler):
                logger.info("%s", line)
            if self._in_terminal or (log and _needs_printing(log)):
                self._console.print(line, soft_wrap=True)

    def update(self, *lines: str, fraction: float | None = None) -> None:
        """Shows the lines and a bar that is `fraction` full. Without a terminal, logs lines once in LOG_SECONDS."""
        if self._in_terminal:
            bar = () if fraction is None else (ProgressBar(total=1, completed=fraction, width=60), Text())
            self._live.update(Group(*bar, *map(Text, lines)), refresh=True)
        elif time.monotonic() - self._logged_at >= LOG_SECONDS:
            self._logged_at = time.monotonic()
            logger.info("%s", "; ".join(filter(None, lines)))

    async def show_counts(self, store: Store, run: Run) -> None:
        """Keeps the display up to date with the number of the run's finished sites, until this task is cancelled."""
        since, interval = now(), TERMINAL_SECONDS if self._in_terminal else LOG_SECONDS
        with suppress(FirmyError):  # If the store fails, the crawl itself reports the error.
            while True:
                started = time.monotonic()
                count = tally(store, run, since)
                done = f"{count.done:,} of {count.total:,} sites, {count.pace()}"
                self.update(done, count.by_status(), fraction=count.done / max(count.total, 1))
                cost = time.monotonic() - started  # Counting a million sites takes about a second.
                await asyncio.sleep(max(interval, cost / MAX_COUNTING_SHARE))


def _needs_printing(log: logging.Handler) -> bool:
    """Returns whether lines for the user must be printed, because Scrapy's `log` does not show them on the screen.

    It returns False for a log level above WARNING, with which the user asks for silence.
    """
    if type(log) is logging.StreamHandler:
        return log.level == logging.WARNING
    return isinstance(log, logging.FileHandler) and log.level <= logging.WARNING
