"""What all the app's routes share: its store, its crawls, and the reading of a request's body.

A job is one `firmy crawl` process, which goes on if the browser's tab or the app is killed.
"""

import logging
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import TypeVar, cast

from flask import abort, current_app, request
from werkzeug.local import LocalProxy

from ..demo.world import SETTINGS, World
from ..errors import FirmyError
from ..messages import Message
from ..runs.launch import read_ending
from ..runs.status import run_status
from ..store.database import Store
from ..store.runs import Run, ask_to_stop, get_run, list_runs

logger = logging.getLogger(__name__)

LARGEST_ID = 2**31 - 1  # the most that the store's integer columns can hold
RUN_PATH = f"/runs/<int(max={LARGEST_ID}):run>"  # a route at this path is given the stored run with that id
STOP_SECONDS = 15  # how long the closing app waits for a crawl to stop before it kills it

T = TypeVar("T")


class Job:
    """One process of `firmy crawl`."""

    def __init__(self, store: Store, spider: str, arguments: dict[str, str], logs: Path, demo: World | None) -> None:
        """Starts the process, which writes its log in the folder `logs`. With `demo`, it crawls the demo's sites."""
        self.id, self._store, self._spider, self._arguments = token_hex(8), store, spider, arguments
        self._log, self._ending_file = logs / f"{self.id}.log", logs / f"{self.id}.json"
        self._previous_run_id = max((run.id for run in list_runs(store)), default=0)
        settings = {"FIRMY_ENDING_FILE": self._ending_file, **(SETTINGS if demo else {})}
        command = [sys.executable, "-P", "-m", "firmy_crawler", "crawl", spider]
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        command += [f"-s{name}={value}" for name, value in settings.items()]
        # The store is named in the environment, because its address may hold a password.
        location = str(store.path or store.url.render_as_string(hide_password=False))
        environment = demo.environment if demo else os.environ
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                env={**environment, "FIRMY_STORE": location, "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Neither Ctrl-C nor closing the terminal may reach the process. On Windows it gets a hidden console.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def is_alive(self) -> bool:
        """Whether the process has not exited yet."""
        return self.process.poll() is None

    def run(self) -> Run | None:
        """Returns the run that the job works on, or None until the process has created that run in the store."""
        if continued := self._arguments.get("run"):
            return get_run(self._store, int(continued))
        later = (run for run in list_runs(self._store) if run.id > self._previous_run_id and run.spider == self._spider)
        return next((run for run in later if run.arguments.items() <= self._arguments.items()), None)

    def run_state(self) -> str | None:
        """Returns the state of the job's run, such as `running` or `finished`, or None if it has no run yet."""
        run = self.run()
        return run_status(self._store, run).state if run else None

    def is_busy_with(self, spider: str, arguments: dict[str, str]) -> bool:
        """Returns whether the job was started with this spider and these arguments, and its crawl is not over."""
        if (spider, arguments) != (self._spider, self._arguments) or not self.is_alive or self._ending_file.exists():
            return False
        # A run that is being continued keeps its old state until the process has opened it.
        return "run" in arguments or self.run_state() not in ("finished", "failed")

    def failure(self) -> str:
        """Returns the error that ended the process. If it saved none, logs its output and returns a general message."""
        if ending := read_ending(self._ending_file):
            return ending.message
        if log := self._log.read_text(encoding="utf-8", errors="replace").strip():
            logger.error("A crawl died:\n%s", log)
        return Message("app.crawl_died")

    def cancel(self) -> None:
        """Asks the job's run to stop, or terminates a process that is not crawling yet (on Windows, by killing it)."""
        with suppress(FirmyError):  # If the store is broken, the process is terminated instead.
            if self.is_alive and self.run_state() == "running" and (run := self.run()):
                ask_to_stop(self._store, run.id)
                return
        self.process.terminate()


@dataclass
class Workspace:
    """The store and the crawl processes of one running app. `demo` is set if it crawls the invented web."""

    store: Store
    logs: Path
    demo: World | None
    jobs: dict[str, Job] = field(default_factory=dict)
    _starting: Lock = field(default_factory=Lock)

    def start_job(self, spider: str, arguments: dict[str, str], demo_week: int | None = None) -> Job:
        """Starts a crawl and returns its job. If the same crawl is running, as after a double click, returns that job.

        `demo_week` switches the demo's invented sites to that week. In week 2 a few of them have changed.
        """
        if self.demo and demo_week:
            self.demo.web.week = demo_week
        with self._starting:
            busy = next((job for job in self.jobs.values() if job.is_busy_with(spider, arguments)), None)
            job = busy or Job(self.store, spider, arguments, self.logs, self.demo)
            return self.jobs.setdefault(job.id, job)

    def close(self) -> None:
        """Stops the crawls that this app has started. They can be continued later."""
        for job in self.jobs.values():
            job.cancel()
        for job in self.jobs.values():
            try:
                job.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                job.process.kill()


# The workspace of the app that is handling the current request.
workspace = cast(Workspace, LocalProxy(lambda: current_app.extensions["workspace"]))


def posted(name: str, kind: type[T]) -> T:
    """Returns a value of the request's JSON body. A value that is missing or of another type gets status 400."""
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        abort(400)
    return value
