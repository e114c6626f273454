"""Works out a run's state, as data and in words. A run is running only while a process holds one of its locks.

A shard is the share of the run's sites that one process crawls.
"""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any, Literal

from ..messages import Message
from ..store.database import Store
from ..store.leads import count_leads
from ..store.queue import Tally, tally
from ..store.runs import WHOLE, Run, ShardState, can_continue, shard_states

State = Literal["running", "finished", "failed", "stopped"]
Phase = Literal["discovering", "crawling", "finding", "exporting"]


@dataclass(frozen=True, slots=True)
class RunStatus:
    state: State
    phase: Phase
    count: Tally  # a search for a row's website counts as a site
    leads: int
    shards: list[ShardState]


def run_status(store: Store, run: Run) -> RunStatus:
    """Returns the run's state, its phase and its counts."""
    shards = shard_states(store, run.id)
    working_since = min((shard.started_at for shard in shards if shard.alive), default=None)
    count = tally(store, run, working_since)
    state: State = "finished" if run.finished_at else "running" if working_since else "stopped"
    phase: Phase = "exporting" if not count.waiting else "finding" if count.waiting == count.searching else "crawling"
    return RunStatus(
        "failed" if state == "stopped" and run.error else state,
        phase if run.discovered_at else "discovering",
        count,
        count_leads(store, run.id),
        shards,
    )


def status_as_json(store: Store, run: Run) -> dict[str, Any]:
    """Returns the run's state as `firmy status --json` prints it. docs/reference/runs.md lists the keys."""
    status = run_status(store, run)
    count = status.count
    return {
        "run": run.id,
        "spider": run.spider,
        "arguments": run.arguments,
        "list": run.list_name,
        "state": status.state,
        "phase": None if run.finished_at else status.phase,
        "started_at": run.started_at,
        "active_at": run.active_at,
        "finished_at": run.finished_at,
        "error": run.error if status.state == "failed" else None,
        "reason": run.error.code if status.state == "failed" and isinstance(run.error, Message) else None,
        "notice": run.notice if status.state == "running" else None,
        "incomplete": run.incomplete,
        "entries": status.leads,
        "sites": count.total,
        "done": count.done,
        "statuses": dict(count.statuses),
        "seconds_left": count.seconds_left,
        "shards": [
            {"shard": str(state.shard), "host": state.host, "state": _shard_state(state)} for state in status.shards
        ],
    }


def describe(store: Store, run: Run) -> str:
    """Returns the lines that `firmy status` prints for a run."""
    status = run_status(store, run)
    count = status.count
    command = shorten(" ".join([run.spider, *(f"{name}={value}" for name, value in run.arguments.items())]), 100)
    lines = [
        f"Run {run.id}: {_state_in_words(run, status)}",
        f"{command}, started {run.started_at.astimezone():%Y-%m-%d %H:%M}",
    ]
    if run.discovered_at:
        lines.append(f"{count.done:,} of {count.total:,} sites" + (f": {count.by_status()}" if count.done else ""))
    else:
        lines.append(f"{status.leads:,} entries found so far")
    if run.incomplete:
        lines.append(f"incomplete: {run.incomplete}")
    return "\n  ".join(lines + ([] if run.finished_at else _shard_lines(status.shards)))


def _state_in_words(run: Run, status: RunStatus) -> str:
    """Returns a phrase for the run's state, with its speed if it is running, its error, or how to continue it."""
    if run.finished_at:
        return f"finished {run.finished_at.astimezone():%Y-%m-%d %H:%M}"
    if status.state == "running":
        doing = {"discovering": "finding sites", "exporting": "writing the records"}
        return f"running, {run.notice or doing.get(status.phase) or status.count.pace()}"
    if status.state == "failed":
        return f"failed: {run.error}"
    if status.shards and all(shard.finished for shard in status.shards) and status.count.waiting:
        return "waiting for shards that have not started"
    way_on = "the same command" if can_continue(run) else f"-a run={run.id}"
    return f"stopped {run.active_at.astimezone():%Y-%m-%d %H:%M}; {way_on} continues it"


def _shard_lines(states: list[ShardState]) -> list[str]:
    """Returns a status line for each shard, or no lines if the run was never split into shards.

    If the run was continued with another number of shards, only the latest set of shards is shown.
    """
    parts = {state.shard: state for state in states if state.shard.count > 1}
    if not parts:
        return []
    latest = max(parts.values(), key=lambda state: state.started_at)
    texts = {shard: f"{_shard_state(state)} on {state.host}" for shard, state in parts.items()}
    return [f"shard {shard}: {texts.get(shard, 'not started')}" for shard in WHOLE.split(latest.shard.count)]


def _shard_state(state: ShardState) -> str:
    """Returns "finished", "running" or "stopped" for a shard that a process has taken."""
    return "finished" if state.finished else "running" if state.alive else "stopped"
