"""A shard's sites as a durable queue. A site is waiting until its record is stored."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, select, update

from ...items import Wanted
from ..database import Store
from ..runs import Run
from ..schema import IS_SEARCH, sites
from .searches import wanted_from
from .shards import Shard


class QueuedSite(NamedTuple):
    id: str
    url: str
    is_local: bool  # the user named this private address on purpose
    position: int = 0
    attempts: int = 0  # how many processes died with this site in progress
    wanted: Wanted | None = None  # for a search, whose url is empty


_TARGETS = select(*(sites.c[name] for name in QueuedSite._fields))


def claim(store: Store, run: Run, after: int, limit: int, min_attempts: int, searches: bool) -> list[QueuedSite]:
    """The next waiting sites. Each counts as an attempt at once, so that a crash leaves a trace."""
    query = _TARGETS.where(_waiting(run.id, run.shard), sites.c.position > after, sites.c.attempts >= min_attempts)
    query = query.where(IS_SEARCH if searches else ~IS_SEARCH).order_by(sites.c.position).limit(limit)
    with store.reading() as connection:
        rows = connection.execute(query).all()
    targets = [QueuedSite(*row)._replace(wanted=row.wanted and wanted_from(row.wanted)) for row in rows]
    _add_attempts(store, run.id, targets, 1)
    return targets


def release(store: Store, run_id: int, targets: Iterable[QueuedSite]) -> None:
    """Takes back the attempts of sites that were stopped in good order."""
    _add_attempts(store, run_id, targets, -1)


def count_waiting(store: Store, run_id: int, shard: Shard) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.count()).where(_waiting(run_id, shard))) or 0


def has_waiting(store: Store, run_id: int, shard: Shard, *, searches: bool, min_attempts: int = 0) -> bool:
    kind = IS_SEARCH if searches else ~IS_SEARCH
    query = select(sites.c.id).where(_waiting(run_id, shard), kind, sites.c.attempts >= min_attempts)
    with store.reading() as connection:
        return connection.scalar(query.limit(1)) is not None


def answering_sites(store: Store, run_id: int, limit: int) -> list[QueuedSite]:
    query = _TARGETS.where(sites.c.run_id == run_id, sites.c.status == "ok", ~IS_SEARCH).order_by(
        sites.c.position.desc()
    )
    with store.reading() as connection:
        return [QueuedSite(*row) for row in connection.execute(query.limit(limit))]


def limit_attempts(store: Store, run: Run, most: int) -> int:
    """Takes back the attempts above `most`, and says how many waiting sites had some."""
    many = update(sites).where(_waiting(run.id, run.shard), sites.c.attempts > most)
    with store.transaction() as connection:
        return connection.execute(many.values(attempts=most)).rowcount


def _waiting(run_id: int, shard: Shard) -> ColumnElement[bool]:
    return and_(sites.c.run_id == run_id, sites.c.status.is_(None), shard.holds(sites.c.bucket))


def _add_attempts(store: Store, run_id: int, targets: Iterable[QueuedSite], change: int) -> None:
    if ids := [target.id for target in targets]:
        chosen = update(sites).where(sites.c.run_id == run_id, sites.c.id.in_(ids))
        with store.transaction() as connection:
            connection.execute(chosen.values(attempts=sites.c.attempts + change))
