"""Runs `firmy crawl` in processes of their own, which need neither the browser's tab nor this process."""

import os
import re
import signal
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

from ...errors import FirmyError
from ...runs.status import run_status
from ...store.database import Store
from ...store.runs import Run, get_run, list_runs

STOP_SECONDS = 15
_OUR_LINE = re.compile(r"^firmy_crawler\S*: (.*)", re.MULTILINE)
_REFUSAL = re.compile(r"^firmy: (.*)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    spider: str
    arguments: dict[str, str]
    continues: int | None  # the run that it is meant to
    after: int  # the latest run before it began
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def said(self) -> str:
        """Why the command failed or, while it runs, what it is doing."""
        log = self.log.read_text(encoding="utf-8", errors="replace").strip()
        if self.is_alive:
            return "".join(_OUR_LINE.findall(log)[-1:])
        return refusal[1] if (refusal := _REFUSAL.search(log)) else log.rpartition("\n")[2]


class Crawls:
    def __init__(self, store: Store, logs: Path, environment: Mapping[str, str], settings: Mapping[str, str]) -> None:
        self._store, self._logs, self._environment, self._settings = store, logs, environment, settings
        self._jobs: dict[str, Job] = {}
        self._lock = Lock()

    def start(self, spider: str, arguments: dict[str, str], continues: int | None = None) -> Job:
        command = [sys.executable, "-P", "-m", "firmy_crawler", "crawl", spider, "-sLOG_FORMAT=%(name)s: %(message)s"]
        command.append("-sLOG_LEVEL=INFO")  # the progress is read from the log
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        command += [f"-s{name}={value}" for name, value in self._settings.items()]
        # In the environment, because a store's address may hold a password.
        location = str(self._store.path or self._store.url.render_as_string(hide_password=False))
        with self._lock:
            for job in self._jobs.values():
                if (job.spider, job.arguments) == (spider, arguments) and job.is_alive and not self._has_ended(job):
                    return job  # a second click
            name, after = token_hex(8), max((run.id for run in list_runs(self._store)), default=0)
            with (self._logs / name).open("wb") as log:
                process = subprocess.Popen(
                    command,
                    env={**self._environment, "FIRMY_STORE": location, "PYTHONIOENCODING": "utf-8"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self._jobs[name] = Job(name, spider, arguments, continues, after, process, self._logs / name)
            return self._jobs[name]

    def job(self, name: str) -> Job:
        if name not in self._jobs:
            raise FirmyError("this crawl was started before the app was; look for it among the earlier crawls")
        return self._jobs[name]

    def run_of(self, job: Job) -> Run | None:
        """A new run is not there until the command has opened it."""
        later = (run for run in list_runs(self._store) if run.id > job.after and run.spider == job.spider)
        new = next((run for run in later if run.arguments.items() <= job.arguments.items()), None)
        return new or (get_run(self._store, job.continues) if job.continues else None)

    def said_about(self, run: Run) -> str | None:
        """What the store cannot tell, such as how far the first download of places has got."""
        alive = (job for job in list(self._jobs.values()) if job.is_alive)
        return next((job.said() for job in alive if (own := self.run_of(job)) and own.id == run.id), None)

    def running(self, job: Job) -> Run:
        """Waits until the command is at work on its run, or has ended."""
        while job.is_alive and self._state(job) != "running":
            time.sleep(0.1)
        if job.process.returncode or not (run := self.run_of(job)):
            raise FirmyError(job.said())
        return run

    def stop(self, run: Run) -> None:
        """As Ctrl-C would, also for a crawl that a terminal or an earlier start of the app began."""
        for shard in run_status(self._store, run).shards:
            if shard.alive and (shard.host != socket.gethostname() or not shard.pid):
                raise FirmyError(f"run {run.id} is being crawled on {shard.host}, and can only be stopped there")
            if shard.alive and shard.pid:
                with suppress(ProcessLookupError):
                    os.kill(shard.pid, signal.SIGTERM)

    def close(self) -> None:
        """Stops the crawls that were started here. They can be continued."""
        for job in self._jobs.values():
            job.process.terminate()
        for job in self._jobs.values():
            try:
                job.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                job.process.kill()

    def _state(self, job: Job) -> str | None:
        run = self.run_of(job)
        return run_status(self._store, run).state if run else None

    def _has_ended(self, job: Job) -> bool:
        """Its process takes a moment longer to exit than its run to finish."""
        return not job.continues and self._state(job) == "finished"
