"""Decides which run a command means: a recent unfinished one of the same command, or a new one."""

from dataclasses import replace

from ..errors import FirmyError
from ..messages import Message
from ..store.database import Store
from ..store.forgetting import forgotten
from ..store.queue import requeue_failed
from ..store.runs import (
    Run,
    ShardState,
    can_continue,
    get_run,
    latest_run,
    run_key,
    shard_states,
    start_run,
    update_run,
    without_sites,
)
from ..store.schema import now
from .arguments import Options


def open_run(store: Store, spider: str, arguments: dict[str, str], input_digest: str, options: Options) -> Run:
    """Returns the run that the command continues, or starts a new one. Raises if the run cannot be worked on."""
    # A run's records must all answer the same questions, so other questions make another run.
    key = run_key(spider, arguments, input_digest + (repr(options.ask) if options.ask else ""))
    with store.lock("runs"):  # shards that start together must agree on one run
        run = get_run(store, options.run) if options.run else latest_run(store, key)
        states = shard_states(store, run.id) if run else []
        if not (options.run or options.retry or (run and _should_continue(run, states, options))):
            with store.reading() as connection:
                shown = without_sites(arguments, forgotten(connection))
            run, states = start_run(store, key, spider, shown, bool(options.save_pages), options.ask), []
        if run is None:
            raise FirmyError(Message("run.nothing_to_retry", store=store.name))
        if not run.discovered_at and run.key != key:
            raise FirmyError(Message("run.not_discovered", run=run.id))
        if any(run.questions.get(name) != table for name, table in options.ask.items()):
            raise FirmyError(Message("run.other_questions", run=run.id))
        if options.save_pages and not run.keeps_pages:
            raise FirmyError(f"run {run.id} was started without save_pages, so it holds no pages")
        if not options.worker and any(_competes(state, options) for state in states):
            raise FirmyError(Message("run.already_running", run=run.id))
        if not can_continue(run) and (options.retry or not run.finished_at):
            # Its records are old, so the plain command must not take it for a crawl to continue.
            update_run(store, run.id, reopened_at=now())
        run = replace(run, shard=options.shard)
        if options.retry:
            requeue_failed(store, run)
        return run


def _should_continue(run: Run, states: list[ShardState], options: Options) -> bool:
    """Returns whether the command continues its latest run instead of starting a new one."""
    if options.new_run or (options.save_pages and not run.keeps_pages):
        return False
    if not options.fresh:
        return can_continue(run)
    # With fresh=yes on every shard, the first one starts the run and the others join it.
    shard = options.shard
    joins = shard.count > 1 and all(state.shard.count % shard.count == 0 and state.shard != shard for state in states)
    return joins and can_continue(run)


def _competes(state: ShardState, options: Options) -> bool:
    """Returns whether `state` is a running shard that has some of the sites that this command would crawl.

    A command that schedules the same number of shards on scrapyd nodes does not compete, as it leaves running ones
    alone.
    """
    if options.nodes and state.shard.count == options.shards:
        return False
    return state.alive and state.shard.overlaps(options.shard)
