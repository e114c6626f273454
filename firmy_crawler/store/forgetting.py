"""The list of companies erased by `firmy forget`. It holds only their keys, so that no crawl adds them again.

A key is the id of a site, a page or a directory entry, or `ico:` with an IČO, or `name:` with a name and a town.
"""

import re
from collections.abc import Collection, Container
from hashlib import blake2b

from sqlalchemy import select

from ..domains import site_id, web_url
from ..messages import Message
from .database import Store
from .schema import ICO_KEY, NAME_KEY, SEARCH_PREFIX, forgotten_keys

FORGOTTEN = Message("record.forgotten")


def masked(key: str) -> str:
    """Returns a key in its stored form: an IČO or a name is hashed, and the id of a site is unchanged."""
    if not key.startswith((ICO_KEY, NAME_KEY)):
        return key
    return f"{key.partition(':')[0]}:{blake2b(key.encode(), digest_size=12).hexdigest()}"


def forgotten(store: Store) -> set[str]:
    """Returns the keys of all forgotten companies, with the IČOs and names hashed."""
    return set(store.scalars(select(forgotten_keys.c.id)))


def forgotten_icos(store: Store) -> set[str]:
    """Returns the hashed keys of the IČOs that the user named to `firmy forget`."""
    return set(store.scalars(select(forgotten_keys.c.company).where(forgotten_keys.c.company.startswith(ICO_KEY))))


def is_forgotten(store: Store, site: str) -> bool:
    """Returns whether `firmy forget` has erased the site or page with this id."""
    return bool(store.scalar(select(forgotten_keys.c.id).where(forgotten_keys.c.id == site)))


def page_id(address: str) -> str | None:
    """Returns a page's URL in a normalised form such as `portal.example/alfa`, or None if it is no web address.

    For a home page, the result is the id of the site.
    """
    url, site = web_url(address), site_id(address)
    if not url or not site or "/" in site:
        return site
    return f"{site}/{url.split('/', 3)[3].lower()}".rstrip("/")


def without_sites(arguments: dict[str, str], site_ids: Container[str]) -> dict[str, str]:
    """Returns a spider's arguments with every web or e-mail address of these sites removed."""
    cleaned = {}
    for name, value in arguments.items():
        entries = re.split(r"[,;\s]+", value)
        kept = [
            entry
            for entry in entries
            if not any(site_id(part) in site_ids or page_id(part) in site_ids for part in entry.split("@"))
        ]
        cleaned[name] = value if kept == entries else ",".join(kept)
    return cleaned


def undo_forgetting(store: Store, keys: Collection[str]) -> int:
    """Takes the companies with any of these keys off the list, so that later crawls may visit them again.

    Returns the number of their sites, in which a company without a site counts as one.
    """
    companies = select(forgotten_keys.c.company).where(forgotten_keys.c.id.in_(list(map(masked, keys))))
    statement = forgotten_keys.delete().where(forgotten_keys.c.company.in_(companies))
    with store.transaction() as transaction:
        allowed = transaction.rows(statement.returning(forgotten_keys.c.id, forgotten_keys.c.company))
    sites = {(key, company) for key, company in allowed if not key.startswith((ICO_KEY, NAME_KEY, SEARCH_PREFIX))}
    return len(sites) + len({company for _, company in allowed} - {company for _, company in sites})
