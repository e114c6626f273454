"""Hands a run's shards to other processes, on this machine or on scrapyd nodes, and restarts a shard that is lost."""

import asyncio
import json
import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import get_context
from typing import Any

import aiohttp
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from yarl import URL

from ..errors import FirmyError
from ..messages import Message
from ..store.database import Store
from ..store.queue import count_waiting
from ..store.runs import WHOLE, Run, Shard, get_run, shard_states
from .arguments import Options
from .parents import run_worker
from .queue_work import MAX_ATTEMPTS

# Once its sites are in the store, a run's crawl phase is the same whichever spider found them.
WORKER_SPIDER = "sites"

logger = logging.getLogger(__name__)

NODE_POLL_SECONDS = 1
CONNECT_SECONDS = 5
ANSWER_SECONDS = 60  # scrapyd starts a process to list the project's spiders before it takes the first job

WORKER_POLL_SECONDS = 0.1


async def crawl_in_processes(settings: BaseSettings, store: Store, run: Run, options: Options) -> None:
    """Crawls with one worker process a shard, and starts a crashed one again.

    With `jobs=1`, the one worker takes only the sites that are suspected of crashing a process.
    """
    starts = _StartCounter(store, run.id)
    workers: dict[Shard, _Worker] = {}
    try:
        for shard in run.shard.split(options.jobs):
            workers[shard] = _Worker(settings, store, run, shard, options)
        while workers:
            await asyncio.sleep(WORKER_POLL_SECONDS)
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


class Cluster:
    """The crawl phase on scrapyd nodes that share the store. A lost node's shards go to the others."""

    def __init__(self, settings: BaseSettings, store: Store, run: Run, options: Options) -> None:
        self._store = store
        self._run = run
        self._wait = options.wait
        self._nodes = [_Node.parse(address) for address in options.nodes]
        self._shards = WHOLE.split(options.shards)
        self._jobs: dict[Shard, tuple[_Node, str]] = {}
        self._starts = _StartCounter(store, run.id)
        self._project = settings["FIRMY_SCRAPYD_PROJECT"]
        # scrapyd logs every argument, so the store goes without its password.
        self._form = [("project", self._project), ("spider", WORKER_SPIDER), ("store", store.name)]
        self._form += [("run", str(run.id)), ("worker", str(options.wait)), ("ares", str(options.ares))]
        self._form += [("directors", str(options.directors))]
        self._form += options.for_workers().items()
        self._form += [
            ("setting", f"{name}={value}")
            for name, value in _worker_settings(settings).items()
            if not name.startswith("LOG_FILE")
        ]

    async def crawl(self) -> None:
        """Starts every shard that is neither done nor running, and with `wait` keeps doing so until all are done."""
        while True:
            ended = [shard for shard in self._shards if not await self._is_queued(shard)]
            states = shard_states(self._store, self._run.id)
            finished = {state.shard for state in states if state.finished}
            alive = {state.shard for state in states if state.alive}
            for shard in ended:
                if shard not in finished | alive:
                    await self._start(shard)
            if not self._wait or finished.issuperset(self._shards):
                return
            await asyncio.sleep(NODE_POLL_SECONDS)

    async def _is_queued(self, shard: Shard) -> bool:
        """Returns whether the job that we started for the shard is still pending or running, and forgets it if not."""
        if shard not in self._jobs:
            return False
        node, job = self._jobs[shard]
        try:
            answer = await node.ask("GET", "status.json", params={"job": job, "project": self._project})
        except FirmyError:
            answer = {}
        if answer.get("currstate") in ("pending", "running"):
            return True
        del self._jobs[shard]
        return False

    async def _start(self, shard: Shard) -> None:
        """Schedules the shard on the node with the fewest of our jobs that accepts it."""
        hint = "see the job's log on the node, which needs the store's password in PGPASSWORD or ~/.pgpass"
        self._starts.count(shard, get_run(self._store, self._run.id).error or hint)
        load = Counter(node for node, _ in self._jobs.values())
        problems = []
        for node in sorted(self._nodes, key=load.__getitem__):
            try:
                answer = await node.ask("POST", "schedule.json", data=[*self._form, ("shard", str(shard))])
            except FirmyError as error:
                problems.append(str(error))
                logger.warning("%s", error)
            else:
                self._jobs[shard] = node, answer["jobid"]
                logger.info("Shard %s of run %d is job %s on %s", shard, self._run.id, answer["jobid"], node)
                return
        raise FirmyError(f"no node took shard {shard}: {'; '.join(problems)}")


def _worker_settings(settings: BaseSettings) -> dict[str, str]:
    """Returns the user's `-s` settings as text, except those of the output, which this process writes."""
    given = [name for name in settings if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]]
    values = {name: settings[name] for name in given if not name.startswith("FEED")}
    return {
        name: json.dumps(value.copy_to_dict()) if isinstance(value, BaseSettings) else str(value)
        for name, value in values.items()
    }


class _StartCounter:
    """Lets a shard be started again for as long as that gets it further."""

    def __init__(self, store: Store, run_id: int) -> None:
        self._store = store
        self._run_id = run_id
        self._history: dict[Shard, list[int]] = {}  # how many sites were waiting at each of a shard's starts

    def count(self, shard: Shard, cause: str) -> None:
        """Counts one start of the shard, and fails the run if too many in a row have finished no site."""
        waiting = count_waiting(self._store, self._run_id, shard)
        history = self._history.setdefault(shard, [])
        if history.count(waiting) > MAX_ATTEMPTS:
            raise FirmyError(Message("run.keeps_crashing", shard=shard, error=cause))
        history.append(waiting)


@dataclass(frozen=True, slots=True)
class _Node:
    """A scrapyd server. It prints without the password in its URL."""

    url: URL = field(repr=False)

    @classmethod
    def parse(cls, address: str) -> "_Node":
        """Returns the node at an address, which may lack its scheme."""
        try:
            return cls(URL(address if "://" in address else f"http://{address}"))
        except ValueError:
            raise FirmyError("a node is a URL such as http://10.0.0.5:6800") from None

    def __str__(self) -> str:
        return str(self.url.with_user(None))

    async def ask(self, method: str, service: str, **options: Any) -> dict[str, Any]:
        """Calls one of scrapyd's services and returns its JSON. Raises FirmyError for any failure."""
        timeout = aiohttp.ClientTimeout(total=ANSWER_SECONDS, sock_connect=CONNECT_SECONDS)
        try:
            async with aiohttp.request(method, self.url / service, timeout=timeout, **options) as response:
                if response.status != 200:
                    raise FirmyError(f"{self} answered HTTP {response.status}")
                answer: dict[str, Any] = await response.json(content_type=None)
        except (aiohttp.ClientError, OSError, ValueError):
            raise FirmyError(f"no scrapyd answers at {self}") from None
        if answer.get("status") != "ok":
            raise FirmyError(f"{self} said: {str(answer.get('message')).strip().splitlines()[-1]}")
        return answer


class _Worker:
    """A running worker process, with a pipe for its error and a pipe that stops it when it is closed."""

    def __init__(self, settings: BaseSettings, store: Store, run: Run, shard: Shard, options: Options) -> None:
        # The arguments go through a pipe, where other users cannot read the store's password.
        location = store.url.render_as_string(hide_password=False) if not store.path else str(store.path)
        arguments = {"store": location, "run": run.id, "shard": shard, "worker": True, "child": True}
        arguments |= {"suspects": shard == run.shard, **options.for_workers()}
        given = {"LOG_LEVEL": "WARNING", **_worker_settings(settings), "LOG_FILE_APPEND": True}
        context = get_context("spawn")
        self._report, report = context.Pipe(duplex=False)
        stop, self._stop = context.Pipe(duplex=False)
        self.process = context.Process(target=run_worker, args=(WORKER_SPIDER, arguments, given, report, stop))
        with report, stop:
            self.process.start()

    def stop(self) -> None:
        """Asks the worker to stop, without waiting for it."""
        self._stop.close()

    def end(self) -> int | None:
        """Returns the exit code of a worker that has ended, or raises the error that it reported."""
        with self._report, self._stop, suppress(EOFError, BrokenPipeError):
            if self._report.poll():
                kind, message = self._report.recv()
                raise kind(message)
        return self.process.exitcode
