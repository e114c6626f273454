"""The app's routes that list runs, and stop, continue, repeat, rename and delete them.

A job is one `firmy crawl` process that the app has started.
"""

import socket
import time
from typing import Any

from flask import Blueprint

from ..errors import FirmyError
from ..extraction.questions.question import as_text
from ..messages import Message
from ..runs.status import run_status
from ..store.caches import is_register_checked
from ..store.queue import RETRIED
from ..store.results import has_searches
from ..store.runs import Run, ask_to_stop, can_continue, delete_runs, list_runs, shard_states, update_run
from ..text import compact, squeeze, without_controls
from .page import LONGEST_RUN_NAME, run_name, source_name
from .workspace import RUN_PATH, posted, workspace

POLL_SECONDS = 0.1

routes = Blueprint("runs", __name__, url_prefix="/api")


@routes.get("/runs")
def all_runs() -> list[dict[str, Any]]:
    """Returns a summary of each run, with the latest first."""
    return [run_summary(run) for run in reversed(list_runs(workspace.store))]


@routes.get(RUN_PATH)
def run_summary(run: Run) -> dict[str, Any]:
    """Returns what the page shows of a run: its name, state and progress, and what can be done with it."""
    status = run_status(workspace.store, run)
    count, notice = status.count, run.notice if status.state == "running" else None
    return {
        "id": run.id,
        "name": run_name(run),
        "source": compact(source_name(run)),  # lets the page match runs of one list, even renamed ones
        "is_directory": "start" in run.arguments,
        "started_at": run.started_at,
        "finished_at": run.finished_at,
        "state": status.state,
        "phase": status.phase,
        "error": run.error if status.state == "failed" else None,
        "notice": notice,
        "is_waiting": isinstance(notice, Message) and notice.code == "run.waiting",
        "leads": status.leads,
        "done": count.done,
        "total": count.total,
        "statuses": count.statuses,
        "seconds_left": count.seconds_left,
        "is_recent": can_continue(run),
        "can_retry": any(count.statuses[each] for each in RETRIED),
    }


@routes.post(f"{RUN_PATH}/stop")
def stop_run(run: Run) -> dict[str, Any]:
    """Stops a run as Ctrl-C would, even a run that was started in a terminal or before the app was restarted."""
    for shard in shard_states(workspace.store, run.id):
        if shard.alive and shard.host != socket.gethostname():
            raise FirmyError(Message("app.crawled_elsewhere", host=shard.host))
    ask_to_stop(workspace.store, run.id)
    return {}


@routes.post(f"{RUN_PATH}/<any(continue, retry):action>")
def continue_run(run: Run, action: str) -> dict[str, int]:
    """Continues the run or, if `action` is `retry`, crawls its failed sites again. Returns the id once it runs."""
    arguments = _spider_arguments(run) | {"run": str(run.id)} | ({"retry": "yes"} if action == "retry" else {})
    if run.discovered_at:  # The store has the list's rows, so the run goes on even if the file has been deleted.
        arguments.pop("urls", None)
    job = workspace.start_job(run.spider, arguments)
    while job.is_alive and job.run_state() != "running":
        time.sleep(POLL_SECONDS)
    if job.process.returncode:
        raise FirmyError(job.failure())
    return {"run": run.id}


@routes.post(f"{RUN_PATH}/<any(again, partial):action>")
def repeat_run(run: Run, action: str) -> dict[str, str]:
    """Starts a new run with the same arguments as `run`, and returns the id of the new job.

    If `action` is `partial`, the new run goes ahead even if it can read only a part of its web directory.
    """
    arguments = _spider_arguments(run) | {"new_run": "yes"} | ({"partial": "yes"} if action == "partial" else {})
    return {"job": workspace.start_job(run.spider, arguments, demo_week=2 if action == "again" else None).id}


@routes.post(f"{RUN_PATH}/rename")
def rename_run(run: Run) -> dict[str, Any]:
    """Gives the run the posted `name`. An empty name restores the default name."""
    name = squeeze(without_controls(posted("name", str)))[:LONGEST_RUN_NAME]
    update_run(workspace.store, run.id, name=name or None)
    return {}


@routes.post(f"{RUN_PATH}/delete")
def delete_run(run: Run) -> dict[str, Any]:
    """Deletes the run from the store, unless it is running."""
    if any(shard.alive for shard in shard_states(workspace.store, run.id)):
        raise FirmyError(Message("app.delete_running"))
    delete_runs(workspace.store, [run.id])
    return {}


def _spider_arguments(run: Run) -> dict[str, str]:
    """Returns the spider arguments with which to continue or repeat the run.

    They are the run's stored arguments, and three that are inferred from its data: `ask` (the user's questions),
    `ares` (whether to check the state's register) and `find` (whether to look for missing websites).
    """
    did_not_search = run.spider == "sites" and run.discovered_at and not has_searches(workspace.store, run)
    ares = is_register_checked(workspace.store, run.id)
    return run.arguments | {"ask": as_text(run.questions), "ares": str(ares), "find": str(not did_not_search)}
