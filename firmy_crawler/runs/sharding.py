"""Hands a run's shards to other processes, on this machine or on scrapyd nodes, and restarts a shard that is lost.

A shard is the share of the run's sites that one process crawls. All the processes use the same database, the store.
"""

import asyncio
import json
import logging
from collections import Counter
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import aiohttp
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from yarl import URL

from ..errors import FirmyError
from ..messages import Message
from ..store.database import Store
from ..store.queue import count_waiting
from ..store.runs import WHOLE, Run, Shard, get_run, shard_states
from .arguments import Options
from .launch import FAILED, run_worker
from .queue_work import MAX_ATTEMPTS

logger = logging.getLogger(__name__)

# Once its sites are in the store, a run's crawl phase is the same whichever spider found them.
WORKER_SPIDER = "sites"
WORKER_POLL_SECONDS = 0.05
NODE_POLL_SECONDS = 1
# scrapyd starts a process to list the project's spiders before it takes the first job.
NODE_TIMEOUT = aiohttp.ClientTimeout(total=60, sock_connect=5)
NODE_HINT = "see the job's log on the node, which needs the store's password in PGPASSWORD or ~/.pgpass"

Starts = Counter[tuple[Shard, int]]  # how often each shard was started with a certain number of sites waiting


async def crawl_in_processes(settings: BaseSettings, store: Store, run: Run, options: Options) -> None:
    """Crawls the run in `options.jobs` worker processes, one for each shard, and restarts any worker that crashes.

    With `jobs=1`, the one worker takes only the sites that are suspected of crashing a process.
    """
    # The arguments go through a pipe, where other users cannot read the store's password.
    location = str(store.path or store.url.render_as_string(hide_password=False))
    arguments = options.for_workers(run) | {"store": location, "worker": True, "child": True}
    arguments["suspects"] = options.jobs == 1
    starts = Starts()
    workers: dict[Shard, tuple[BaseProcess, Connection]] = {}
    try:
        for shard in run.shard.split(options.jobs):
            workers[shard] = _start_worker(arguments | {"shard": shard}, settings)
        while workers:
            await asyncio.sleep(WORKER_POLL_SECONDS)
            for shard in [shard for shard, (process, _) in workers.items() if not process.is_alive()]:
                if code := _exit_code(*workers.pop(shard)):
                    _count_start(starts, store, run, shard, f"exit code {code}")
                    logger.warning("The worker of shard %s died (%d). Starting it again.", shard, code)
                    workers[shard] = _start_worker(arguments | {"shard": shard}, settings)
    finally:
        for _, pipe in workers.values():
            pipe.close()
        for process, _ in workers.values():
            process.join()


def _start_worker(arguments: dict[str, Any], settings: BaseSettings) -> tuple[BaseProcess, Connection]:
    """Starts a worker process with these spider arguments, and returns the process and a pipe to it.

    The worker reports through the pipe how it ended. Closing the pipe stops the worker.
    """
    context, given = get_context("spawn"), _worker_settings(settings) | {"LOG_FILE_APPEND": True}
    pipe, workers_end = context.Pipe()
    process = context.Process(target=run_worker, args=(WORKER_SPIDER, arguments, given, workers_end))
    with workers_end:
        process.start()
    return process, pipe


def _exit_code(process: BaseProcess, pipe: Connection) -> int | None:
    """Returns the exit code of a worker that has ended. Raises if it reported a failure or a CLOSESPIDER_* limit."""
    with pipe, suppress(EOFError, OSError):
        if pipe.poll() and (ending := pipe.recv()).code and ending.reason != "shutdown":
            raise FirmyError(ending.message) if ending.code == FAILED else CloseSpider(ending.reason)
    return process.exitcode


async def crawl_on_nodes(settings: BaseSettings, store: Store, run: Run, options: Options) -> None:
    """Starts a job on one of the scrapyd nodes for each of the run's shards that is neither done nor running.

    With `options.wait`, it keeps doing so until all are done, so that a lost node's shards go to other nodes.
    """
    try:
        nodes = [URL(address if "://" in address else f"http://{address}") for address in options.nodes]
    except ValueError:
        raise FirmyError("a node is a URL such as http://10.0.0.5:6800") from None
    project, shards = settings["FIRMY_SCRAPYD_PROJECT"], WHOLE.split(options.shards)
    # scrapyd logs every argument, so the store's URL is sent without its password.
    arguments = options.for_workers(run) | {"project": project, "spider": WORKER_SPIDER, "store": store.name}
    arguments |= {"worker": options.wait, "ares": options.ares, "directors": options.directors}
    form = [(name, str(value)) for name, value in arguments.items()]
    given = _worker_settings(settings)
    form += [("setting", f"{name}={given[name]}") for name in given if not name.startswith("LOG_FILE")]
    starts = Starts()
    jobs: dict[Shard, tuple[URL, str]] = {}  # the node and the id of each job that is pending or running
    while True:
        jobs = {shard: job for shard, job in jobs.items() if await _is_job_active(project, *job)}
        states = shard_states(store, run.id)
        taken = jobs.keys() | {state.shard for state in states if state.finished or state.alive}
        for shard in [shard for shard in shards if shard not in taken]:
            _count_start(starts, store, run, shard, get_run(store, run.id).error or NODE_HINT)
            load = Counter(node for node, _ in jobs.values())
            jobs[shard] = await _schedule(shard, sorted(nodes, key=load.__getitem__), form)
        if not options.wait or {state.shard for state in states if state.finished}.issuperset(shards):
            return
        await asyncio.sleep(NODE_POLL_SECONDS)


async def _is_job_active(project: str, node: URL, job: str) -> bool:
    """Returns whether a scrapyd node answers and has the job as pending or running."""
    with suppress(FirmyError):
        answer = await _ask_node(node, "GET", "status.json", params={"job": job, "project": project})
        return answer.get("currstate") in ("pending", "running")
    return False


async def _schedule(shard: Shard, nodes: list[URL], form: list[tuple[str, str]]) -> tuple[URL, str]:
    """Posts the job's `form` for the shard to each node until one accepts. Returns that node and the job's id."""
    problems = []
    for node in nodes:
        try:
            answer = await _ask_node(node, "POST", "schedule.json", data=[*form, ("shard", str(shard))])
        except FirmyError as error:
            problems.append(str(error))
            logger.warning("%s", error)
        else:
            logger.info("Shard %s is job %s on %s", shard, answer["jobid"], node.with_user(None))
            return node, answer["jobid"]
    raise FirmyError(f"no node took shard {shard}: {'; '.join(problems)}")


async def _ask_node(node: URL, method: str, service: str, **options: Any) -> dict[str, Any]:
    """Calls one of scrapyd's services and returns its JSON. Any failure is a FirmyError without the node's password."""
    name = node.with_user(None)
    try:
        async with aiohttp.request(method, node / service, timeout=NODE_TIMEOUT, **options) as response:
            if response.status != 200:
                raise FirmyError(f"{name} answered HTTP {response.status}")
            answer: dict[str, Any] = await response.json(content_type=None)
    except (aiohttp.ClientError, OSError, ValueError):
        raise FirmyError(f"no scrapyd answers at {name}") from None
    if answer.get("status") != "ok":
        raise FirmyError(f"{name} said: {str(answer.get('message')).strip().splitlines()[-1]}")
    return answer


def _worker_settings(settings: BaseSettings) -> dict[str, str]:
    """Returns the user's `-s` settings as text for a worker, without the FEED* ones, since a worker writes no feeds."""
    given = [name for name in settings if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]]
    values = {name: settings[name] for name in given if not name.startswith("FEED")}
    return {
        name: json.dumps(value.copy_to_dict()) if isinstance(value, BaseSettings) else str(value)
        for name, value in values.items()
    }


def _count_start(starts: Starts, store: Store, run: Run, shard: Shard, cause: str) -> None:
    """Adds a start of the shard to `starts`. Fails the run with `cause` after many starts with no progress."""
    waiting = count_waiting(store, run.id, shard)
    if starts[shard, waiting] > MAX_ATTEMPTS:
        raise FirmyError(Message("run.keeps_crashing", shard=shard, error=cause))
    starts[shard, waiting] += 1
