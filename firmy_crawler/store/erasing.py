"""Erases a company for `firmy forget`: finds its sites, and deletes all that the store holds about it.

A scope is all that is to be erased of one company. A portal is a site that hosts pages of several companies, which are
its tenants. Forgetting a tenant keeps the rest of the portal. A lead is a row of the user's list or an entry of a
directory. The register is ARES, the Czech state register of companies.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select, tuple_

from ..domains import site_id
from ..errors import FirmyError
from ..messages import Message
from . import schema
from .caches import drop_answers
from .database import Store
from .forgetting import FORGOTTEN, forgotten, is_forgotten, masked, page_id, without_sites
from .runs import list_runs, update_run
from .schema import ICO_KEY, decisions, leads, records, search_sites, sites

_HOME_PATH = re.compile(r"(?:/(?:[a-z]{2}|home|uvod|(?:index|default)\.\w+))*")  # such as /cs or /index.php
_ENTRY_ID, _ENTRY_ICO, _ENTRY_NAME = (leads.c.listing[key].as_string() for key in ("id", "company_in", "name"))
_FINAL_URL = records.c.data["url"].as_string()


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
        """The ids of all the sites that are erased."""
        return self.named | self.redirects


class Erased(NamedTuple):
    """How many records and leads were deleted."""

    records: int
    leads: int


def stored_leads(store: Store) -> Iterator[Any]:
    """Yields a tuple for each lead of every run.

    The tuple holds the run's id, the lead's position, the ids of its site and its record, the id and IČO of its
    directory entry, and the cells of its row. What a lead lacks is None.
    """
    query = select(*leads.c["run_id", "position", "site_id"], sites.c.record_id, _ENTRY_ID, _ENTRY_ICO, leads.c.cells)
    return store.stream(query.select_from(schema.LEADS_WITH_SITES))


def sites_stating(store: Store, ico: str) -> set[str]:
    """Returns the ids of the sites that stated this IČO in any run."""
    return set(store.scalars(select(records.c.id).where(records.c.company_in == ico)))


def stated_icos(store: Store, record_ids: Collection[str]) -> dict[str, str]:
    """Returns the IČO that each of these sites stated last, if it ever stated one."""
    query = select(records.c.id, records.c.company_in).where(records.c.id.in_(record_ids), records.c.company_in != "")
    return dict(store.rows(query.order_by(records.c.run_id)))


def sites_scope(store: Store, typed: Iterable[str]) -> Scope:
    """Returns what to erase for the domains, URLs of pages and ids of directory entries that the user has `typed`.

    The scope includes domains that redirect to or from those sites, unless such a domain also serves another company.
    """
    scope = Scope()
    for text in typed:
        site, page = site_id(text), page_id(text)
        if "/" in text and (is_forgotten(store, text) or store.scalar(select(_ENTRY_ID).where(_ENTRY_ID.in_([text])))):
            scope.named.add(text)  # the id of a directory entry looks like a URL
        elif not site or not page:
            raise FirmyError(Message("store.nothing_to_forget", text=text))
        elif not _is_home(page) and _is_tenant(store, site, page):
            scope.pages.add(page)
            scope.spared.add(site)
        else:
            scope.named.add(site)
    scope.company = min(scope.named | scope.pages, default="")
    own_icos = set(stated_icos(store, scope.named).values())

    def is_another_company(site: str) -> bool:
        """Returns whether the site last stated an IČO that none of the named sites has."""
        return bool(own_icos) and not own_icos.issuperset(stated_icos(store, [site]).values())

    targets = select(sites.c.record_id).where(sites.c.id.in_(scope.named), sites.c.record_id.is_not(None))
    for target in set(store.scalars(targets)) - scope.named:
        is_theirs = _aliases(store, [target]) <= scope.named and all(map(_is_home, _reached_pages(store, target)))
        (scope.redirects if is_theirs and not is_another_company(target) else scope.spared).add(target)
    for alias in _aliases(store, scope.sites) - scope.named:
        (scope.spared if is_another_company(alias) else scope.redirects).add(alias)
    scope.spared -= scope.sites
    return scope


def erase(store: Store, scopes: Iterable[Scope]) -> Erased:
    """Deletes everything in the scopes in one transaction, and returns how many records and leads were deleted.

    It also puts the companies on the list of forgotten ones, which later crawls skip.
    """
    with store.transaction() as transaction:
        counts = [_erase_company(transaction, scope) for scope in scopes]
        _clear_mentions(transaction)
        if store.path:
            transaction.execute_sql("INSERT INTO search_index (search_index) VALUES ('optimize')")
    if store.path:  # deleted rows stay readable in SQLite's full-text index, file and log until each is rewritten
        store.execute_sql("VACUUM")
        store.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return Erased(sum(one.records for one in counts), sum(one.leads for one in counts))


def _is_tenant(store: Store, site: str, page: str) -> bool:
    """Returns whether the `page` of a `site` belongs to one company on a portal.

    It does if another domain redirected to the page, or if a list named it beside other pages of the same site.
    """
    listed = set(map(page_id, store.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())))
    reached = _reached_pages(store, site) if _aliases(store, [site]) else set()
    return page in reached or (page in listed and len(listed) > 1) or is_forgotten(store, page)


def _aliases(store: Store, record_ids: Iterable[str]) -> set[str]:
    """Returns the listed sites that redirected to these records."""
    others = select(sites.c.id).where(sites.c.record_id.in_(list(record_ids)), sites.c.id != sites.c.record_id)
    return set(store.scalars(others.where(~schema.IS_SEARCH)))


def _reached_pages(store: Store, record_id: str) -> set[str]:
    """Returns the pages at which crawls of this record ended after redirects, each as a normalised URL."""
    urls = store.scalars(select(_FINAL_URL).where(records.c.id == record_id))
    return {page for url in urls if url and (page := page_id(url))}


def _is_home(page: str) -> bool:
    """Returns whether a normalised URL names a home page, perhaps with a path such as `/cs` or `/index.php`."""
    return bool(_HOME_PATH.fullmatch(page.removeprefix(site_id(page) or "")))


def _erase_company(transaction: Store, scope: Scope) -> Erased:
    """Deletes one company's records, leads, cached answers and decisions, and adds its keys to the forgotten list."""
    ids, own = scope.sites | scope.searches, scope.sites | scope.entries
    their_leads = (
        leads.c.site_id.in_(ids) | _ENTRY_ID.in_(ids) | tuple_(leads.c.run_id, leads.c.position).in_(scope.leads)
    )
    their_records = records.c.id.in_(ids) | records.c.site_id.in_(scope.sites)
    their_records |= records.c.id.in_(scope.sold) & (records.c.company_in == scope.company.removeprefix(ICO_KEY))
    for page in scope.pages:
        page_leads, page_records = _detach_tenant(transaction, page)
        their_leads, their_records = their_leads | page_leads, their_records | page_records
    drop_answers(transaction, _register_questions(transaction, scope, their_records, their_leads))
    # Other sites that led to the company's records wait to be crawled again.
    record_keys = select(records.c.run_id, records.c.id).where(their_records)
    sharing = sites.update().where(tuple_(sites.c.run_id, sites.c.record_id).in_(record_keys))
    transaction.execute(sharing.values(status=None, record_id=None, finished_at=None, attempts=0))
    portals = {site_id(page) for page in scope.pages}  # a model's answer about a portal may quote the tenant's page
    for table, condition in [
        (sites, sites.c.id.in_(ids)),
        (search_sites, search_sites.c.record_id.in_(ids | own)),
        (search_sites, tuple_(search_sites.c.run_id, search_sites.c.record_id).in_(record_keys)),
        (schema.llm_answers, schema.llm_answers.c.record_id.in_(ids | portals)),
        (schema.companies, schema.companies.c.id.in_(scope.identities)),
        (schema.links, schema.links.c.key.in_(own)),
        (schema.file_edits, schema.file_edits.c.record_id.in_(own)),
        (decisions, decisions.c.record_id.in_(own)),
    ]:
        transaction.execute(table.delete().where(condition))
    company = {"company": masked(scope.company), "forgotten_at": schema.now()}
    keys = [company | {"id": masked(key)} for key in ids | scope.pages | scope.keys]
    transaction.execute(transaction.insert_new(schema.forgotten_keys), keys)
    record_count = transaction.execute(records.delete().where(their_records))
    return Erased(record_count, transaction.execute(leads.delete().where(their_leads)))


def _detach_tenant(transaction: Store, page: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """Prepares the erasing of a tenant's page, and returns two SQL conditions that select what to delete.

    The first selects the leads that name the page, and the second the records that were extracted from it. The function
    also replaces the page's URL in the crawl queue with the URL of the portal's home page.
    """
    site = site_id(page)
    websites = transaction.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())
    theirs = [website for website in websites if page_id(website) == page]
    reached = select(records.c.run_id, _FINAL_URL).where(records.c.id == site)
    started = select(sites.c.run_id, sites.c.url).where(sites.c.id == site)
    run_ids = {run_id for run_id, url in transaction.rows(reached.union(started)) if page_id(url or "") == page}
    transaction.execute(
        sites.update().where(sites.c.id == site, sites.c.run_id.in_(run_ids)), {"url": f"https://{site}/"}
    )
    return leads.c.website.in_(theirs), (records.c.id == site) & records.c.run_id.in_(run_ids)


def _register_questions(
    store: Store, scope: Scope, their_records: ColumnElement[bool], their_leads: ColumnElement[bool]
) -> set[str]:
    """Returns the IČOs and names under which the register may have been asked about the scope's company.

    `their_records` and `their_leads` are the SQL conditions that select the company's records and leads.
    """
    stated = select(records.c.company_in, records.c.company_name).where(their_records)
    listed = select(_ENTRY_ICO, _ENTRY_NAME).where(their_leads)
    naming = decisions.c.company_id.in_(scope.identities), decisions.c.field.in_(["company_in", "company_name"])
    searched = store.scalars(select(sites.c.wanted).where(sites.c.id.in_(scope.searches)))
    return {
        *(value for row in store.rows(stated.union(listed)) for value in row if value),
        *filter(None, store.scalars(select(decisions.c.value).where(*naming))),
        *(name for wanted in searched for name in wanted["names"]),
        *(key.removeprefix(ICO_KEY) for key in scope.keys if key.startswith(ICO_KEY)),
    }


def _clear_mentions(transaction: Store) -> None:
    """Removes forgotten sites from the runs' stored arguments, and blanks the user's rows of forgotten companies."""
    keys = forgotten(transaction)
    for run in list_runs(transaction):
        if (arguments := without_sites(run.arguments, keys)) != run.arguments:
            update_run(transaction, run.id, arguments=arguments)
    for lead in transaction.rows(select(leads).where(leads.c.problem == FORGOTTEN)):
        if any((lead.cells or {}).values()):  # an earlier release kept the text in such rows
            same = leads.update().where(leads.c.run_id == lead.run_id, leads.c.position == lead.position)
            transaction.execute(same, {"cells": dict.fromkeys(lead.cells, "")})
