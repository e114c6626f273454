"""The list of forgotten sites. It holds only their ids, so that they are not crawled again."""

from collections.abc import Collection

from sqlalchemy import Column, Connection, Table, Text, delete, select

from ..domains import site_id, web_url
from .database import Store
from .schema import Moment, metadata

FORGOTTEN = "forgotten at the user's request"

forgotten_sites = Table(
    "forgotten",
    metadata,
    Column("id", Text, primary_key=True),
    Column("forgotten_at", Moment, nullable=False),
)


def forgotten(connection: Connection) -> set[str]:
    return set(connection.scalars(select(forgotten_sites.c.id)))


def page_id(address: str) -> str | None:
    """What one tenant of a portal is forgotten by. For a home page it is the site's id."""
    url, site = web_url(address), site_id(address)
    if not url or not site or "/" in site:
        return site
    return f"{site}/{url.split('/', 3)[3].lower()}".rstrip("/")


def allow_again(store: Store, ids: Collection[str]) -> int:
    with store.transaction() as connection:
        return connection.execute(delete(forgotten_sites).where(forgotten_sites.c.id.in_(ids))).rowcount
