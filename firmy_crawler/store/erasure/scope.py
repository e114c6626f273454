"""Works out what belongs to a company that is to be forgotten, and what only shares a portal with it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from ...domains import site_id
from ...errors import FirmyError
from ..database import Store
from ..forgetting import forgotten, page_id
from ..schema import IS_SEARCH, leads, records, sites

_HOME_PATH = re.compile(r"(?:/(?:[a-z]{2}|home|uvod|(?:index|default)\.\w+))*")


@dataclass(slots=True)
class Scope:
    named: set[str] = field(default_factory=set)  # sites, and directory entries that have none
    redirects: set[str] = field(default_factory=set)  # the same company's other domains
    pages: set[str] = field(default_factory=set)  # tenants' pages on sites that stay
    spared: set[str] = field(default_factory=set)  # sites that the named ones share with others

    @property
    def sites(self) -> set[str]:
        return self.named | self.redirects


def scope_of(store: Store, typed: Iterable[str]) -> Scope:
    scope = Scope()
    with store.reading() as connection:
        for text in typed:
            site, page = site_id(text), page_id(text)
            if _is_entry(connection, text):
                scope.named.add(text)
            elif not site or not page:
                raise FirmyError(f"“{text}” is not a domain or a URL.")
            elif not _is_home(page) and _is_tenant(connection, site, page):
                scope.pages.add(page)
                scope.spared.add(site)
            else:
                scope.named.add(site)
        targets = select(sites.c.record_id).where(sites.c.id.in_(scope.named), sites.c.record_id.is_not(None))
        for target in set(connection.scalars(targets)) - scope.named:
            is_theirs = _aliases(connection, [target]) <= scope.named and all(map(_is_home, _pages(connection, target)))
            (scope.redirects if is_theirs else scope.spared).add(target)
        scope.redirects |= _aliases(connection, scope.sites) - scope.named
    scope.spared -= scope.sites
    return scope


def _is_entry(connection: Connection, text: str) -> bool:
    """The id of an entry with no site looks like a URL, and so does a page that was forgotten before."""
    entry = select(leads.c.position).where(leads.c.listing["id"].as_string() == text).limit(1)
    return "/" in text and (text in forgotten(connection) or connection.scalar(entry) is not None)


def _is_tenant(connection: Connection, site: str, page: str) -> bool:
    """Whether this page was listed or redirected to, and so was something else on its site."""
    listed = set(map(page_id, connection.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())))
    reached = _pages(connection, site) if _aliases(connection, [site]) else set()
    return page in reached or (page in listed and len(listed) > 1) or page in forgotten(connection)


def _aliases(connection: Connection, record_ids: Iterable[str]) -> set[str]:
    others = select(sites.c.id).where(sites.c.record_id.in_(list(record_ids)), sites.c.id != sites.c.record_id)
    return set(connection.scalars(others.where(~IS_SEARCH)))


def _pages(connection: Connection, record_id: str) -> set[str]:
    """Where the visits that gave this record ended."""
    urls = connection.scalars(select(records.c.data["url"].as_string()).where(records.c.id == record_id))
    return {page for url in urls if url and (page := page_id(url))}


def _is_home(page: str) -> bool:
    return bool(_HOME_PATH.fullmatch(page.removeprefix(site_id(page) or "")))
