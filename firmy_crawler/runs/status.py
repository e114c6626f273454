"""A run's true state in words. Only a held lock counts as running: a killed process leaves no note."""

from textwrap import shorten

from ..store.database import Store
from ..store.leads import count_leads
from ..store.queue.shards import WHOLE, ShardState, shard_states
from ..store.queue.tally import Tally, tally
from ..store.runs import Run


def describe(store: Store, run: Run) -> str:
    states = shard_states(store, run.id)
    alive = [state for state in states if state.alive]
    count = tally(store, run, min((state.started_at for state in alive), default=None))
    shards = [] if run.finished_at else _shards(states)
    command = shorten(" ".join([run.spider, *(f"{name}={value}" for name, value in run.arguments.items())]), 100)
    lines = [
        f"Run {run.id}: {_state(run, states, count)}",
        f"{command}, started {run.started_at.astimezone():%Y-%m-%d %H:%M}",
    ]
    if run.discovered_at:
        lines.append(f"{count.done:,} of {count.total:,} sites" + (f": {count.by_status()}" if count.done else ""))
    else:
        lines.append(f"{count_leads(store, run.id):,} entries found so far")
    return "\n  ".join(lines + shards)


def _state(run: Run, states: list[ShardState], count: Tally) -> str:
    if run.finished_at:
        return f"finished {run.finished_at.astimezone():%Y-%m-%d %H:%M}"
    if any(state.alive for state in states):
        phase = "finding sites" if not run.discovered_at else count.pace() if count.waiting else "writing the records"
        return f"running, {phase}"
    if run.error:
        return f"failed: {run.error}"
    if states and all(state.finished for state in states) and count.waiting:
        return "waiting for shards that have not started"
    return f"stopped {run.active_at.astimezone():%Y-%m-%d %H:%M}; the same command continues it"


def _shards(states: list[ShardState]) -> list[str]:
    """Of the latest way in which the run was split."""
    parts = [state for state in states if state.shard.count > 1]
    if not parts:
        return []
    known = {state.shard: state for state in parts}
    lines = []
    for shard in WHOLE.split(max(parts, key=lambda state: state.started_at).shard.count):
        if state := known.get(shard):
            word = "finished" if state.finished else "running" if state.alive else "stopped"
            lines.append(f"shard {shard}: {word} on {state.host}")
        else:
            lines.append(f"shard {shard}: not started")
    return lines
