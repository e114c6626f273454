"""The runs' states, and stopping, continuing and repeating them."""

from typing import Any

from flask import Blueprint

from ....runs.status import run_status
from ....store.queue.retrying import RETRIED
from ....store.reading.results import has_searches
from ....store.register_cache import is_checked
from ....store.runs import Run, can_continue, list_runs
from ...titles import run_name
from ..questions import ask_argument
from ..workspace import RUN, workspace

routes = Blueprint("runs", __name__)


@routes.get("/runs")
def all_runs() -> list[dict[str, Any]]:
    return [_summary(run) for run in reversed(list_runs(workspace().store))]


@routes.get(RUN)
def one_run(number: int) -> dict[str, Any]:
    run = workspace().run(number)
    return _summary(run) | {"said": None if run.discovered_at else workspace().crawls.said_about(run)}


@routes.post(f"{RUN}/stop")
def stop(number: int) -> dict[str, Any]:
    workspace().crawls.stop(workspace().run(number))
    return {}


@routes.post(f"{RUN}/continue")
def continue_run(number: int) -> dict[str, int]:
    """Only its own command continues a run that is still finding its sites, and starts anew if it is old."""
    run = workspace().run(number)
    return _reopened(run, {"run": str(run.id)} if run.discovered_at else {})


@routes.post(f"{RUN}/retry")
def retry(number: int) -> dict[str, int]:
    return _reopened(workspace().run(number), {"run": str(number), "retry": "yes"})


@routes.post(f"{RUN}/again")
def again(number: int) -> dict[str, str]:
    run = workspace().run(number)
    workspace().turn_demo_to(week=2)
    return {"job": workspace().crawls.start(run.spider, _arguments(run) | {"fresh": "yes"}).id}


def _reopened(run: Run, options: dict[str, str]) -> dict[str, int]:
    crawls = workspace().crawls
    return {"run": crawls.running(crawls.start(run.spider, _arguments(run) | options, continues=run.id)).id}


def _arguments(run: Run) -> dict[str, str]:
    """With the options that its stored arguments leave out, but its content shows."""
    store = workspace().store
    did_not_search = run.spider == "sites" and run.discovered_at and not has_searches(store, run)
    return (
        run.arguments
        | ask_argument(run.questions)
        | {"ares": str(is_checked(store, run.id)), "find": str(not did_not_search)}
    )


def _summary(run: Run) -> dict[str, Any]:
    status = run_status(workspace().store, run)
    count = status.count
    return {
        "id": run.id,
        "name": run_name(run),
        "started_at": run.started_at.isoformat(),
        "state": status.state,
        "phase": status.phase,
        "error": run.error if status.state == "failed" else None,
        "leads": status.leads,
        "done": count.done,
        "total": count.total,
        "statuses": count.statuses,
        "seconds_left": count.seconds_left,
        "is_recent": can_continue(run),
        "can_retry": any(count.statuses[each] for each in RETRIED),
    }
