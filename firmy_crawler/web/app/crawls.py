"""Runs `firmy crawl` in processes of their own, which go on if the browser's tab or the app is killed."""

import logging
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import Any

from ...errors import FirmyError
from ...messages import Message
from ...runs.launch import read_ending
from ...runs.status import run_status
from ...store.database import Store
from ...store.runs import Run, ask_to_stop, get_run, list_runs, shard_states

logger = logging.getLogger(__name__)

STOP_SECONDS = 15  # how long the closing app waits for a crawl to stop before it kills it
POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Job:
    """One process of `firmy crawl`."""

    id: str
    spider: str
    arguments: dict[str, str]
    continues: int | None  # the run that it is meant to continue
    previous_run_id: int  # the highest run id before it began
    process: subprocess.Popen[bytes]
    log: Path
    ending: Path  # the file in which the command says how it ended

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def failure(self) -> str:
        """Returns why the process ended early. If it could not say so itself, its log goes to the app's terminal."""
        if ending := read_ending(self.ending):
            return ending.message
        if log := self.log.read_text(encoding="utf-8", errors="replace").strip():
            logger.error("A crawl died:\n%s", log)
        return Message("app.crawl_died")


class Crawls:
    """The crawl processes that this app has started."""

    def __init__(self, store: Store, logs: Path, environment: Mapping[str, str], settings: Mapping[str, str]) -> None:
        """Each process gets the `environment` and the Scrapy `settings`, and writes its log into the folder `logs`."""
        self._store, self._logs, self._environment, self._settings = store, logs, environment, settings
        self._jobs: dict[str, Job] = {}
        self._lock = Lock()

    def start(self, spider: str, arguments: dict[str, str], continues: int | None = None) -> Job:
        """Starts a crawl and returns its job. `continues` is the id of the run that it resumes, if any.

        If the same crawl is already under way, as after a double click, that job is returned instead.
        """
        name = token_hex(8)
        log, ending = self._logs / f"{name}.log", self._logs / f"{name}.json"
        command = [sys.executable, "-P", "-m", "firmy_crawler", "crawl", spider, f"-sFIRMY_ENDING_FILE={ending}"]
        command += [f"-a{argument}={value}" for argument, value in arguments.items()]
        command += [f"-s{setting}={value}" for setting, value in self._settings.items()]
        # The store is named in the environment, because its address may hold a password.
        location = str(self._store.path or self._store.url.render_as_string(hide_password=False))
        with self._lock:
            for job in self._jobs.values():
                if (job.spider, job.arguments) == (spider, arguments) and job.is_alive and not self._has_ended(job):
                    return job
            previous = max((run.id for run in list_runs(self._store)), default=0)
            with log.open("wb") as output:
                process = subprocess.Popen(
                    command,
                    env={**self._environment, "FIRMY_STORE": location, "PYTHONIOENCODING": "utf-8"},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    **detached_process_options(),
                )
            self._jobs[name] = Job(name, spider, arguments, continues, previous, process, log, ending)
            return self._jobs[name]

    def job(self, name: str) -> Job:
        """Returns the job whose id is `name`, or raises FirmyError."""
        if name not in self._jobs:
            raise FirmyError(Message("app.unknown_crawl"))
        return self._jobs[name]

    def run_of(self, job: Job) -> Run | None:
        """Returns the job's run, or None until the command has created it in the store."""
        if job.continues:
            return get_run(self._store, job.continues)
        later = (run for run in list_runs(self._store) if run.id > job.previous_run_id and run.spider == job.spider)
        return next((run for run in later if run.arguments.items() <= job.arguments.items()), None)

    def wait_until_running(self, job: Job) -> None:
        """Blocks until the job's run is running or its process has exited. Raises FirmyError if the process failed."""
        while job.is_alive and self._run_state(job) != "running":
            time.sleep(POLL_SECONDS)
        if job.process.returncode:
            raise FirmyError(job.failure())

    def stop(self, run: Run) -> None:
        """Stops a run as Ctrl-C would, also one that a terminal or an earlier start of the app began."""
        for shard in shard_states(self._store, run.id):
            if shard.alive and shard.host != socket.gethostname():
                raise FirmyError(Message("app.crawled_elsewhere", host=shard.host))
        ask_to_stop(self._store, run.id)

    def cancel(self, job: Job) -> None:
        """Asks the job's run to stop, or terminates a process that is not crawling yet (on Windows, by killing it)."""
        with suppress(FirmyError):  # with a broken store, `terminate` is all that is left
            if job.is_alive and self._run_state(job) == "running" and (run := self.run_of(job)):
                ask_to_stop(self._store, run.id)
                return
        job.process.terminate()

    def close(self) -> None:
        """Stops the crawls that were started here. They can be continued."""
        for job in self._jobs.values():
            self.cancel(job)
        for job in self._jobs.values():
            try:
                job.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                job.process.kill()

    def _run_state(self, job: Job) -> str | None:
        run = self.run_of(job)
        return run_status(self._store, run).state if run else None

    def _has_ended(self, job: Job) -> bool:
        """Returns whether the job's crawl is over, even if its process has not exited yet."""
        return job.ending.exists() or (not job.continues and self._run_state(job) in ("finished", "failed"))


def detached_process_options() -> dict[str, Any]:
    """Returns the arguments of `Popen` with which neither Ctrl-C nor closing the terminal reaches the process."""
    if sys.platform == "win32":
        # It gets a hidden console. With no console at all, each of its own children would open a window.
        return {"creationflags": subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}
