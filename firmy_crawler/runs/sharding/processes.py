"""The crawl phase on several cores: one worker process a shard, started again if it crashes."""

import asyncio
import logging
from contextlib import suppress
from multiprocessing import get_context

from scrapy.settings import BaseSettings

from ...store.database import Store
from ...store.queue.shards import Shard
from ...store.runs import Run
from ..arguments import Options
from .delegation import WORKER_SPIDER, Starts, worker_settings
from .worker import work

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1


async def crawl_in_processes(settings: BaseSettings, store: Store, run: Run, options: Options) -> None:
    """A single job takes only the sites that are suspected of crashing a process."""
    starts = Starts(store, run.id)
    workers: dict[Shard, _Worker] = {}
    try:
        for shard in run.shard.split(options.jobs):
            workers[shard] = _Worker(settings, store, run, shard, options)
        while workers:
            await asyncio.sleep(POLL_SECONDS)
            for shard in [shard for shard, worker in workers.items() if not worker.process.is_alive()]:
                if code := workers.pop(shard).end():
                    starts.count(shard, f"exit code {code}")
                    logger.warning("The worker of shard %s died (%d). Starting it again.", shard, code)
                    workers[shard] = _Worker(settings, store, run, shard, options)
    finally:
        for worker in workers.values():
            worker.stop()
        for worker in workers.values():
            worker.process.join()


class _Worker:
    def __init__(self, settings: BaseSettings, store: Store, run: Run, shard: Shard, options: Options) -> None:
        # The arguments go through a pipe, where other users cannot read the store's password.
        location = store.url.render_as_string(hide_password=False) if not store.path else str(store.path)
        arguments = {"store": location, "run": run.id, "shard": shard, "worker": True, "child": True}
        arguments |= {"suspects": shard == run.shard, **options.for_workers()}
        given = {"LOG_LEVEL": "WARNING", **worker_settings(settings), "LOG_FILE_APPEND": True}
        context = get_context("spawn")
        self._report, report = context.Pipe(duplex=False)
        stop, self._stop = context.Pipe(duplex=False)
        self.process = context.Process(target=work, args=(WORKER_SPIDER, arguments, given, report, stop))
        with report, stop:
            self.process.start()

    def stop(self) -> None:
        self._stop.close()

    def end(self) -> int | None:
        """Its exit code, unless it reported an error."""
        with self._report, self._stop, suppress(EOFError, BrokenPipeError):
            if self._report.poll():
                kind, message = self._report.recv()
                raise kind(message)
        return self.process.exitcode
