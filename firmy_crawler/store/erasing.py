"""Erases a company for `firmy forget`: finds its sites, deletes all that the store holds of it, and leaves no trace.

A portal is a site that hosts pages of several companies, its tenants. Forgetting a tenant leaves the portal. A lead is
a row of the user's list or an entry of a directory, as a run stored it.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, or_, select, tuple_, update

from ..domains import site_id
from ..errors import FirmyError
from ..messages import Message
from .caches import drop_answers
from .database import Store
from .decisions import ICO_KEY, delete_identities
from .forgetting import FORGOTTEN, forgotten, masked, page_id
from .runs import without_sites
from .schema import (
    IS_SEARCH,
    LEADS_WITH_SITES,
    SEARCH_PREFIX,
    decisions,
    forgotten_keys,
    leads,
    llm_answers,
    now,
    records,
    runs,
    search_sites,
    sites,
)

_HOME_PATH = re.compile(r"(?:/(?:[a-z]{2}|home|uvod|(?:index|default)\.\w+))*")


@dataclass(slots=True)
class Scope:
    """Everything that is erased of one company."""

    company: str = ""  # the key that the user named it by
    named: set[str] = field(default_factory=set)  # sites, and directory entries that have none
    redirects: set[str] = field(default_factory=set)  # the same company's other domains
    pages: set[str] = field(default_factory=set)  # tenants' pages on sites that stay
    spared: set[str] = field(default_factory=set)  # sites that stay, because they also belong to other companies
    sold: set[str] = field(default_factory=set)  # sites that stated its IČO once, and state another now
    keys: set[str] = field(default_factory=set)  # its IČOs, and the names in its rows
    leads: set[tuple[int, int]] = field(default_factory=set)  # the run and position of each lead with those keys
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
        """Returns a list with the id of the search for the lead's website, which is empty if there was no search."""
        return [self.site_id] if self.site_id and self.site_id.startswith(SEARCH_PREFIX) else []


@dataclass(frozen=True, slots=True)
class Erased:
    """How many records and leads were deleted."""

    records: int
    leads: int


def stored_leads(store: Store) -> Iterator[StoredLead]:
    """Yields the leads of every run."""
    entry, ico = (leads.c.listing[key].as_string() for key in ("id", "company_in"))
    query = select(leads.c.run_id, leads.c.position, leads.c.site_id, sites.c.record_id, entry, ico, leads.c.cells)
    return (StoredLead(*row) for row in store.stream(query.select_from(LEADS_WITH_SITES)))


def sites_stating(store: Store, ico: str) -> set[str]:
    """Returns the ids of the sites that stated this IČO in any run."""
    return {site for (site,) in store.rows(select(records.c.id).where(records.c.company_in == ico))}


def stated_icos(store: Store, record_ids: Collection[str]) -> dict[str, str]:
    """Returns the IČO that each of these sites stated last, if it ever stated one."""
    query = select(records.c.id, records.c.company_in).where(records.c.id.in_(record_ids), records.c.company_in != "")
    return dict(store.rows(query.order_by(records.c.run_id)))


def sites_scope(store: Store, typed: Iterable[str]) -> Scope:
    """Returns what to erase for the sites, pages or directory entries that the user has `typed`.

    That includes the domains that redirect to them or that they redirect to, unless those are another company's too.
    """
    scope = Scope()
    with store.reading() as connection:
        for text in typed:
            site, page = site_id(text), page_id(text)
            if _is_directory_entry(connection, text):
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
            is_theirs = _aliases(connection, [target]) <= scope.named and all(
                map(_is_home, _reached_pages(connection, target))
            )
            (scope.redirects if is_theirs and not is_another_company(target) else scope.spared).add(target)
        for alias in _aliases(connection, scope.sites) - scope.named:
            (scope.spared if is_another_company(alias) else scope.redirects).add(alias)
    scope.spared -= scope.sites
    return scope


def erase(store: Store, scopes: Iterable[Scope]) -> Erased:
    """Deletes everything in the scopes in one transaction, and puts their keys on the list of forgotten companies."""
    with store.transaction() as connection:
        counts = [_erase_company(store, connection, scope) for scope in scopes]
        _clear_mentions(connection)
    _overwrite_freed_space(store)
    return Erased(sum(one.records for one in counts), sum(one.leads for one in counts))


def _is_directory_entry(connection: Connection, text: str) -> bool:
    """Returns whether a text that looks like a URL is the id of a directory entry, or of a page forgotten before."""
    entry = select(leads.c.position).where(leads.c.listing["id"].as_string() == text).limit(1)
    return "/" in text and (text in forgotten(connection) or connection.scalar(entry) is not None)


def _is_tenant(connection: Connection, site: str, page: str) -> bool:
    """Returns whether the page belongs to one company on a portal.

    It does if another domain redirected to it, or if it was listed beside other pages of the same site.
    """
    listed = set(map(page_id, connection.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())))
    reached = _reached_pages(connection, site) if _aliases(connection, [site]) else set()
    return page in reached or (page in listed and len(listed) > 1) or page in forgotten(connection)


def _aliases(connection: Connection, record_ids: Iterable[str]) -> set[str]:
    """Returns the listed sites that redirected to these records."""
    others = select(sites.c.id).where(sites.c.record_id.in_(list(record_ids)), sites.c.id != sites.c.record_id)
    return set(connection.scalars(others.where(~IS_SEARCH)))


def _reached_pages(connection: Connection, record_id: str) -> set[str]:
    """Returns the `page_id` of each URL at which a visit that gave this record ended."""
    urls = connection.scalars(select(records.c.data["url"].as_string()).where(records.c.id == record_id))
    return {page for url in urls if url and (page := page_id(url))}


def _is_home(page: str) -> bool:
    """Returns whether a `page_id` names a home page, perhaps with a path such as `/cs` or `/index.php`."""
    return bool(_HOME_PATH.fullmatch(page.removeprefix(site_id(page) or "")))


def _erase_company(store: Store, connection: Connection, scope: Scope) -> Erased:
    """Deletes one company's records, leads, cached answers and decisions, and adds its keys to the forgotten list."""
    ids = scope.sites | scope.searches
    their_leads = or_(
        leads.c.site_id.in_(ids),
        leads.c.listing["id"].as_string().in_(ids),
        tuple_(leads.c.run_id, leads.c.position).in_(scope.leads),
    )
    their_records = or_(records.c.id.in_(ids), records.c.site_id.in_(scope.sites))
    their_records |= records.c.id.in_(scope.sold) & (records.c.company_in == scope.company.removeprefix(ICO_KEY))
    for page in scope.pages:
        page_leads, page_records = _detach_tenant(connection, page)
        their_leads, their_records = their_leads | page_leads, their_records | page_records
    drop_answers(connection, _register_questions(connection, scope, their_records, their_leads))
    erased = Erased(
        _delete_records(connection, their_records), connection.execute(delete(leads).where(their_leads)).rowcount
    )
    connection.execute(delete(sites).where(sites.c.id.in_(ids)))
    connection.execute(delete(search_sites).where(search_sites.c.record_id.in_(ids | scope.entries)))
    portals = {site_id(page) for page in scope.pages}  # a portal's answer may be about the tenant's page
    connection.execute(delete(llm_answers).where(llm_answers.c.record_id.in_(ids | portals)))
    delete_identities(connection, scope.identities, scope.sites | scope.entries)
    company = {"company": masked(scope.company), "forgotten_at": now()}
    rows = [company | {"id": masked(key)} for key in ids | scope.pages | scope.keys]
    connection.execute(store.insert(forgotten_keys).on_conflict_do_nothing(), rows)
    return erased


def _detach_tenant(connection: Connection, page: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """Resets to the portal's home page the URL of its queue entries in the runs that visited a tenant's page.

    Returns two SQL conditions. The first selects the leads that name the page, and the second the portal's records that
    were read from it.
    """
    site = site_id(page)
    websites = connection.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())
    theirs = [website for website in websites if page_id(website) == page]
    reached = select(records.c.run_id, records.c.data["url"].as_string()).where(records.c.id == site)
    started = select(sites.c.run_id, sites.c.url).where(sites.c.id == site)
    run_ids = {run_id for run_id, url in connection.execute(reached.union(started)) if page_id(url or "") == page}
    connection.execute(
        update(sites).where(sites.c.id == site, sites.c.run_id.in_(run_ids)).values(url=f"https://{site}/")
    )
    return leads.c.website.in_(theirs), (records.c.id == site) & records.c.run_id.in_(run_ids)


def _delete_records(connection: Connection, chosen: ColumnElement[bool]) -> int:
    """Deletes the chosen records and returns their number. Other sites that led to them wait to be crawled again."""
    keys = select(records.c.run_id, records.c.id).where(chosen)
    shared = tuple_(sites.c.run_id, sites.c.record_id).in_(keys)
    connection.execute(update(sites).where(shared).values(status=None, record_id=None, finished_at=None, attempts=0))
    connection.execute(delete(search_sites).where(tuple_(search_sites.c.run_id, search_sites.c.record_id).in_(keys)))
    return connection.execute(delete(records).where(chosen)).rowcount


def _register_questions(
    connection: Connection, scope: Scope, their_records: ColumnElement[bool], their_leads: ColumnElement[bool]
) -> set[str]:
    """Returns the IČOs and names under which the register may have been asked about the company."""
    stated = select(records.c.company_in, records.c.company_name).where(their_records)
    listed = select(leads.c.listing["company_in"].as_string(), leads.c.listing["name"].as_string()).where(their_leads)
    naming = decisions.c.company_id.in_(scope.identities), decisions.c.field.in_(["company_in", "company_name"])
    searched = connection.scalars(select(sites.c.wanted).where(sites.c.id.in_(scope.searches)))
    return {
        *(value for row in connection.execute(stated.union(listed)) for value in row if value),
        *filter(None, connection.scalars(select(decisions.c.value).where(*naming))),
        *(name for wanted in searched for name in wanted["names"]),
        *(key.removeprefix(ICO_KEY) for key in scope.keys if key.startswith(ICO_KEY)),
    }


def _clear_mentions(connection: Connection) -> None:
    """Removes the forgotten sites from the runs' arguments, and empties the cells of the leads marked as forgotten."""
    names = forgotten(connection)
    for run_id, arguments in connection.execute(select(runs.c.id, runs.c.arguments)).all():
        if (cleared := without_sites(arguments, names)) != arguments:
            connection.execute(update(runs).where(runs.c.id == run_id).values(arguments=cleared))
    kept = select(leads.c.run_id, leads.c.position, leads.c.cells).where(leads.c.problem == FORGOTTEN)
    for run_id, position, cells in connection.execute(kept).all():
        if any((cells or {}).values()):
            row = update(leads).where(leads.c.run_id == run_id, leads.c.position == position)
            connection.execute(row.values(cells=dict.fromkeys(cells, "")))


def _overwrite_freed_space(store: Store) -> None:
    """Rewrites a SQLite store's file, log and full-text index, where deleted rows would otherwise stay readable."""
    if store.path:
        with store.transaction() as connection:
            connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('optimize')")
        with store.reading() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
