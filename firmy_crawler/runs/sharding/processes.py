"""The crawl phase on several cores: one worker process a shard, started again if it crashes."""

import asyncio
import json
import logging
import os
import sys
from subprocess import PIPE, Popen

from scrapy.settings import BaseSettings

from ...errors import FirmyError
from ...store.database import Store
from ...store.queue.shards import Shard
from ...store.runs import Run
from .delegation import WORKER_SPIDER, Starts, worker_settings

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1


async def crawl_in_processes(settings: BaseSettings, store: Store, run: Run, jobs: int) -> None:
    starts = Starts(store, run.id)
    workers = {shard: _start(settings, store, run, shard) for shard in run.shard.split(jobs)}
    try:
        while workers:
            await asyncio.sleep(POLL_SECONDS)
            for shard in [shard for shard, worker in workers.items() if worker.poll() is not None]:
                with workers.pop(shard) as worker:
                    failure = worker.stdout and worker.stdout.read().strip()
                if failure:
                    raise FirmyError(failure)
                if worker.returncode:
                    starts.count(shard, f"exit code {worker.returncode}")
                    logger.warning("The worker of shard %s died (%d). Starting it again.", shard, worker.returncode)
                    workers[shard] = _start(settings, store, run, shard)
    finally:
        for worker in workers.values():
            worker.terminate()
        for worker in workers.values():
            worker.wait()


def _start(settings: BaseSettings, store: Store, run: Run, shard: Shard) -> Popen[str]:
    location = store.url.render_as_string(hide_password=False) if not store.path else str(store.path)
    order = {
        "spider": WORKER_SPIDER,
        "arguments": {"store": location, "run": run.id, "shard": str(shard), "worker": "yes"},
        "settings": {"LOG_LEVEL": "WARNING", **worker_settings(settings), "LOG_FILE_APPEND": True},
    }
    worker = Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker"],
        stdin=PIPE,
        stdout=PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # which holds scrapyd's egg
        start_new_session=True,  # Ctrl-C is for this process, which then stops the workers
    )
    # Through a pipe, because other users can read a command line, and the store's URL may hold a password.
    print(json.dumps(order), file=worker.stdin, flush=True)
    return worker
