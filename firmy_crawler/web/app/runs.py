"""The routes that list runs, and stop, continue, repeat, rename and delete them.

In a route, `number` is the run's id. A job is one `firmy crawl` process that the app has started.
"""

from typing import Any

from flask import Blueprint, Response

from ...errors import FirmyError
from ...messages import Message
from ...runs.status import run_status
from ...store.caches import is_register_checked
from ...store.queue import RETRIED
from ...store.results import has_searches
from ...store.runs import Run, can_continue, delete_runs, list_runs, shard_states, update_run
from ...text import squeeze, without_controls
from ..page import LONGEST_RUN_NAME, run_name, source_key
from .starting import ask_argument
from .workspace import RUN_PATH, json_response, posted, workspace

routes = Blueprint("runs", __name__)


@routes.get("/runs")
def all_runs() -> Response:
    return json_response([_summary(run) for run in reversed(list_runs(workspace().store))])


@routes.get(RUN_PATH)
def one_run(number: int) -> Response:
    return json_response(_summary(workspace().run(number)))


@routes.post(f"{RUN_PATH}/stop")
def stop(number: int) -> dict[str, Any]:
    workspace().crawls.stop(workspace().run(number))
    return {}


@routes.post(f"{RUN_PATH}/continue")
def continue_run(number: int) -> dict[str, int]:
    return _reopen(number, {})


@routes.post(f"{RUN_PATH}/retry")
def retry_failed_sites(number: int) -> dict[str, int]:
    return _reopen(number, {"retry": "yes"})


@routes.post(f"{RUN_PATH}/again")
def crawl_again(number: int) -> dict[str, str]:
    """Starts a new run with this run's arguments, and returns the id of its job."""
    workspace().set_demo_week(week=2)
    return _repeat(number, {})


@routes.post(f"{RUN_PATH}/partial")
def accept_partial_directory(number: int) -> dict[str, str]:
    """Starts a new run of the same directory, which skips the pages that cannot be read."""
    return _repeat(number, {"partial": "yes"})


@routes.post(f"{RUN_PATH}/rename")
def rename(number: int) -> dict[str, Any]:
    name = squeeze(without_controls(posted("name", str)))[:LONGEST_RUN_NAME]
    update_run(workspace().store, workspace().run(number).id, name=name or None)
    return {}


@routes.post(f"{RUN_PATH}/delete")
def delete(number: int) -> dict[str, Any]:
    if any(shard.alive for shard in shard_states(workspace().store, number)):
        raise FirmyError(Message("app.delete_running"))
    delete_runs(workspace().store, [number])
    return {}


def _reopen(number: int, options: dict[str, str]) -> dict[str, int]:
    """Starts a process that continues the run with these further arguments, and returns once it is running."""
    run, crawls = workspace().run(number), workspace().crawls
    crawls.wait_until_running(crawls.start(run.spider, _arguments(run) | {"run": str(number)} | options, number))
    return {"run": number}


def _repeat(number: int, options: dict[str, str]) -> dict[str, str]:
    """Starts a new run with this run's arguments and these further ones, and returns the id of its job."""
    run = workspace().run(number)
    return {"job": workspace().crawls.start(run.spider, _arguments(run) | {"new_run": "yes"} | options).id}


def _arguments(run: Run) -> dict[str, str]:
    """Returns the spider arguments with which to continue or repeat the run.

    To the stored ones it adds `ask` (the user's questions), `ares` (whether to check the state's register) and `find`
    (whether to look for missing websites), which are inferred from what the run holds.
    """
    store = workspace().store
    did_not_search = run.spider == "sites" and run.discovered_at and not has_searches(store, run)
    return (
        run.arguments
        | ask_argument(run.questions)
        | {"ares": str(is_register_checked(store, run.id)), "find": str(not did_not_search)}
    )


def _summary(run: Run) -> dict[str, Any]:
    """Returns what the page shows of a run: its name, state and progress, and what can be done with it."""
    status = run_status(workspace().store, run)
    count, notice = status.count, run.notice if status.state == "running" else None
    return {
        "id": run.id,
        "name": run_name(run),
        "source": source_key(run),
        "is_directory": "start" in run.arguments,
        "started_at": run.started_at.isoformat(),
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
