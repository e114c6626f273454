"""Puts sites whose outcome may not be the last word back in the queue."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, case, delete, func, or_, select, update

from ...messages import Message
from ..database import Store
from ..forms import company_from
from ..runs import Run
from ..schema import DROPPED, records, runs, shards, sites

RETRIED = ("partial", "unreachable", "blocked")
READ = ("ok", "partial", "no_data")


class Silence(NamedTuple):
    entries: int
    has_sites: bool  # and not only searches, most of whose guesses never answer
    detail: str
    tried_before: bool  # in an earlier run
    answered_before: bool  # in the latest run that tried them


class Loss(NamedTuple):
    """What became of the sites that an earlier run had read."""

    earlier_run: int
    read_then: int
    statuses: Counter[str]  # of those that this run could not read


def requeue_failed(store: Store, run: Run) -> None:
    _requeue(store, run, or_(sites.c.status.in_(RETRIED), sites.c.doubt != "silent"))


def requeue_silent(store: Store, run: Run) -> None:
    _requeue(store, run, sites.c.doubt == "silent")


def silence(store: Store, run: Run) -> Silence | None:
    """None unless the shard has finished sites, and nothing in the whole run has answered."""
    done = sites.c.run_id == run.id, sites.c.status.is_not(None)
    mine = *done, run.shard.holds(sites.c.bucket)
    is_silent = sites.c.doubt == "silent"
    answered = func.coalesce(sites.c.doubt, "").not_in(["silent", "unasked"])
    with store.reading() as connection:
        if connection.scalar(select(sites.c.id).where(*done, answered).limit(1)):
            return None
        count, searches = connection.execute(
            select(func.count(), func.count(sites.c.wanted)).where(*mine, is_silent)
        ).one()
        if not count:
            return None
        record = select(records.c.data).where(records.c.run_id == run.id).limit(1)
        same = sites.c.id.in_(select(sites.c.id).where(*mine, is_silent).correlate(None)), sites.c.status.is_not(None)
        last = connection.scalar(select(func.max(sites.c.run_id)).where(sites.c.run_id < run.id, *same))
        reached = select(sites.c.id).where(sites.c.run_id == last, *same, sites.c.status.in_(READ))
        data = connection.scalar(record)
        cause = (data and company_from(data).status_detail) or Message("run.no_guess_answers")
        return Silence(count, count > searches, cause, bool(last), bool(connection.scalar(reached.limit(1))))


def loss_since(store: Store, run: Run, last: int) -> Loss:
    """Compares the shard with an earlier run."""
    with store.reading() as connection:
        then = sites.alias()
        query = (
            select(sites.c.status, func.count())
            .join(then, and_(then.c.run_id == last, then.c.id == sites.c.id))
            .where(sites.c.run_id == run.id, run.shard.holds(sites.c.bucket), then.c.status.in_(READ))
            # The user chose not to have these, with a pipeline or with find=no.
            .where(sites.c.status != DROPPED, func.coalesce(sites.c.doubt, "") != "unasked")
            .group_by(sites.c.status)
        )
        now = dict(connection.execute(query).all())
    return Loss(last, sum(now.values()), Counter({status: now[status] for status in now if status not in READ}))


def _requeue(store: Store, run: Run, which: ColumnElement[bool]) -> None:
    """Reopens the run. A partial record stays until a better one takes its place."""
    chosen = and_(sites.c.run_id == run.id, which, run.shard.holds(sites.c.bucket))
    is_partial = sites.c.status == "partial"
    stale = records.c.run_id == run.id, records.c.site_id.in_(select(sites.c.id).where(chosen, ~is_partial))
    reset = {"status": None, "finished_at": None, "attempts": 0, "problem": None, "doubt": None}
    with store.transaction() as connection:
        connection.execute(delete(records).where(*stale))
        connection.execute(
            update(shards)
            .where(shards.c.run_id == run.id, run.shard.holds(shards.c.number - 1))
            .values(finished_at=None)
        )
        connection.execute(update(runs).where(runs.c.id == run.id).values(finished_at=None))
        connection.execute(update(sites).where(chosen).values(record_id=case((is_partial, sites.c.record_id)), **reset))
