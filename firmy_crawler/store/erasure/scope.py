"""Finds the sites of a company that is to be forgotten, and those that only share a portal or a redirect with it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, select

from ...domains import site_id
from ...errors import FirmyError
from ...messages import Message
from ..database import Store
from ..forgetting import forgotten, page_id
from ..reading.positions import LEADS_WITH_SITES
from ..schema import IS_SEARCH, SEARCH_PREFIX, leads, records, sites

_HOME_PATH = re.compile(r"(?:/(?:[a-z]{2}|home|uvod|(?:index|default)\.\w+))*")


@dataclass(slots=True)
class Scope:
    """All that is erased of one company."""

    company: str = ""  # the key that the user named it by
    named: set[str] = field(default_factory=set)  # sites, and directory entries that have none
    redirects: set[str] = field(default_factory=set)  # the same company's other domains
    pages: set[str] = field(default_factory=set)  # tenants' pages on sites that stay
    spared: set[str] = field(default_factory=set)  # sites that the named ones share with others
    sold: set[str] = field(default_factory=set)  # sites that stated its IČO once, and state another now
    keys: set[str] = field(default_factory=set)  # its IČOs, and the names in its rows
    leads: set[tuple[int, int]] = field(
        default_factory=set
    )  # its rows and entries with those keys, by run and position
    entries: set[str] = field(default_factory=set)  # the ids of its directory entries
    searches: set[str] = field(default_factory=set)  # the searches for its website
    identities: set[int] = field(default_factory=set)

    @property
    def sites(self) -> set[str]:
        return self.named | self.redirects


class StoredLead(NamedTuple):
    run_id: int
    position: int
    site_id: str | None
    record_id: str | None
    entry: str | None  # the id of its directory entry
    ico: str | None  # in that entry
    cells: dict[str, str] | None

    @property
    def search(self) -> list[str]:
        """The id of the search for its website, if there was one."""
        return [self.site_id] if self.site_id and self.site_id.startswith(SEARCH_PREFIX) else []


def stored_leads(store: Store) -> Iterator[StoredLead]:
    """Yields the leads of every run."""
    entry, ico = (leads.c.listing[key].as_string() for key in ("id", "company_in"))
    query = select(leads.c.run_id, leads.c.position, leads.c.site_id, sites.c.record_id, entry, ico, leads.c.cells)
    with store.reading() as connection:
        for row in connection.execute(query.select_from(LEADS_WITH_SITES).execution_options(yield_per=1000)):
            yield StoredLead(*row)


def sites_stating(store: Store, ico: str) -> set[str]:
    with store.reading() as connection:
        return set(connection.scalars(select(records.c.id).where(records.c.company_in == ico)))


def stated_icos(store: Store, record_ids: Collection[str]) -> dict[str, str]:
    """Returns the IČO that each of these sites stated last, if it ever stated one."""
    query = select(records.c.id, records.c.company_in).where(records.c.id.in_(record_ids), records.c.company_in != "")
    with store.reading() as connection:
        return dict(connection.execute(query.order_by(records.c.run_id)).all())


def sites_scope(store: Store, typed: Iterable[str]) -> Scope:
    """Returns a scope with these sites, pages or entries, and with the domains that redirects join to them."""
    scope = Scope()
    with store.reading() as connection:
        for text in typed:
            site, page = site_id(text), page_id(text)
            if _is_entry(connection, text):
                scope.named.add(text)
            elif not site or not page:
                raise FirmyError(Message("store.nothing_to_forget", text=text))
            elif not _is_home(page) and _is_tenant(connection, site, page):
                scope.pages.add(page)
                scope.spared.add(site)
            else:
                scope.named.add(site)
        scope.company = min(scope.named | scope.pages, default="")
        own_icos = set(stated_icos(store, scope.named).values())

        def is_another_company(site: str) -> bool:
            ico = stated_icos(store, [site]).get(site)
            return bool(ico and own_icos and ico not in own_icos)

        targets = select(sites.c.record_id).where(sites.c.id.in_(scope.named), sites.c.record_id.is_not(None))
        for target in set(connection.scalars(targets)) - scope.named:
            is_theirs = _aliases(connection, [target]) <= scope.named and all(map(_is_home, _pages(connection, target)))
            (scope.redirects if is_theirs and not is_another_company(target) else scope.spared).add(target)
        for alias in _aliases(connection, scope.sites) - scope.named:
            (scope.spared if is_another_company(alias) else scope.redirects).add(alias)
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
