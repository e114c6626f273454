"""Queries across runs: what a site gave earlier, what may have changed, and what a new run can reuse.

A lead is a row of the user's list or an entry of a directory. A search looks for the website of a lead that names none,
by trying guessed domains. The register is ARES, the Czech state register of companies.
"""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Executable, FromClause, Text, cast, exists, func, literal, or_, select, union

from ..items import Page
from ..record import Company
from . import schema
from .caches import is_register_checked
from .database import Store, batches
from .forms import company_from, has_all_fields
from .results import BATCH, leads_of_sites
from .runs import Run
from .saving import SITES_WITH_PAGES_PER_QUERY, load_pages
from .schema import IN_ANY_RUN, IS_SEARCH, LEADS_WITH_SITES, ROW_PREFIX, leads, links, records, sites

_RECORD_OF_SITE = (records.c.run_id == sites.c.run_id) & (records.c.id == sites.c.record_id)
_ROW_ID = literal(ROW_PREFIX) + cast(leads.c.position, Text)
_WAS_READ = records.c.status.in_(["ok", "partial"])


class EarlierVisit(NamedTuple):
    """What an earlier run found on a site, for a new run that may reuse it."""

    site: str  # the entry of the queue: a site as listed, or a search
    company: Company
    has_all_fields: bool  # False for a record of an earlier release
    found_by: str | None
    pages: list[Page]  # empty unless the new run keeps pages
    rows_then: list[dict[str, str]]  # the user's rows that led to the site
    rows_now: list[dict[str, str]]


def last_read(store: Store, ids: Collection[str], run_ids: Sequence[int], status: str = "ok") -> dict[str, Company]:
    """Returns, by id, the latest record with this `status` that each of the sites `ids` has in the runs `run_ids`.

    `run_ids` has the oldest run first. The records include their evidence.
    """
    query = select(records).where(records.c.run_id.in_(run_ids), records.c.id.in_(ids), records.c.status == status)
    latest = {row.id: row for row in sorted(store.rows(query), key=lambda row: run_ids.index(row.run_id))}
    return {id_: company_from(row.data, row.evidence) for id_, row in latest.items()}


def crawl_times(store: Store, record_ids: Collection[str]) -> Sequence[tuple[int, str, str | None]]:
    """Returns the run, the record's id and its `crawled_at` for every stored record of these sites."""
    query = select(records.c.run_id, records.c.id, records.c.data["crawled_at"].as_string())
    return store.rows(query.where(IN_ANY_RUN, records.c.id.in_(record_ids)))


def operators(store: Store) -> Iterator[tuple[str, str | None, str | None]]:
    """Yields each site that any run has read, with the IČO and name of the company that operates it."""
    query = select(*records.c["id", "company_in", "company_name"]).where(_WAS_READ)
    return store.stream(query.distinct())


def last_address(store: Store, record_id: str) -> tuple[str, bool] | None:
    """Returns the URL at which the site was last read, and whether that is a private address that the user named."""
    query = (
        select(records.c.data["url"].as_string(), sites.c.is_local & (sites.c.id == record_id))
        .join(sites, schema.RECORD_FROM_VISIT)
        .where(IN_ANY_RUN, records.c.id == record_id, _WAS_READ)
        .order_by(records.c.run_id.desc())
    )
    return next(((url, bool(is_local)) for url, is_local in store.rows(query.limit(1)) if url), None)


def record_in_run(store: Store, run: Run, site_id: str) -> Company | None:
    """Returns the record that this run has stored for the site, or for the site that it redirects to."""
    target = select(sites.c.record_id).where(sites.c.run_id == run.id, sites.c.id == site_id).scalar_subquery()
    query = select(records.c.data).where(records.c.run_id == run.id, records.c.id == func.coalesce(target, site_id))
    return company_from(data) if (data := store.scalar(query)) else None


def records_last_reached(
    store: Store, run_id: int, earlier: Sequence[int], statuses: Collection[str]
) -> dict[str, str]:
    """Maps the id of each record whose site was down in this run to the id of its last good record in `earlier` runs.

    A site was down if it has one of `statuses`, or if a search for it got no answer from a guessed domain. `earlier`
    holds the ids of runs, the oldest first.
    """
    then = sites.alias()
    is_down = sites.c.status.in_(statuses) | (sites.c.record_id.is_(None) & sites.c.doubt.in_(["silent", "unread"]))
    query = (
        select(then.c.run_id, func.coalesce(sites.c.record_id, _ROW_ID), then.c.record_id)
        .select_from(LEADS_WITH_SITES.join(then, then.c.run_id.in_(earlier) & (then.c.id == sites.c.id)))
        .where(leads.c.run_id == run_id, sites.c.run_id == run_id, is_down, then.c.status == "ok")
    )
    rows = sorted(store.rows(query), key=lambda row: earlier.index(row[0]))
    return {id_: reached for _, id_, reached in rows}


def found_sites(store: Store, run_id: int) -> Sequence[tuple[str, str, str | None, str | None]]:
    """Returns a tuple for each of the run's searches that found a website.

    The tuple holds the search's id, the site's id, the IČO that was searched for, and the IČO that the site states.
    """
    query = select(sites.c.id, records.c.id, sites.c.wanted["company_in"].as_string(), records.c.company_in)
    return store.rows(query.join(records, _RECORD_OF_SITE).where(sites.c.run_id == run_id, IS_SEARCH))


def redirected_sites(store: Store, run_id: int) -> Sequence[tuple[str, str, str | None, str | None]]:
    """Returns the sites that the user has made corrections about and that now redirect to another site of the run.

    Each tuple holds the site's id, and then the id, IČO and name of the record that it redirects to.
    """
    other = sites.alias()
    is_no_redirect = (other.c.id == records.c.id) | other.c.wanted.is_not(None)
    is_listed = exists().where(other.c.run_id == run_id, other.c.record_id == records.c.id, is_no_redirect)
    query = select(sites.c.id, *records.c["id", "company_in", "company_name"]).join(records, _RECORD_OF_SITE)
    redirected = sites.c.run_id == run_id, sites.c.id.in_(select(links.c.key)), sites.c.id != sites.c.record_id
    return store.rows(query.where(*redirected, is_listed))


def have_separate_records(store: Store, site: str, others: Collection[str]) -> bool:
    """Returns whether any run has separate records of the site and of one of the others."""
    runs_with_site = select(records.c.run_id).where(IN_ANY_RUN, records.c.id == site).correlate(None)
    query = select(records.c.id).where(records.c.run_id.in_(runs_with_site), records.c.id.in_(others))
    return store.scalar(query) is not None


def sites_that_may_differ(store: Store, old_id: int, new_id: int) -> set[str] | None:
    """Returns the ids of the records that may differ between two runs, so that a comparison can skip the others.

    Returns None if either run has directory entries, since then any record may differ.
    """
    of_both = leads.c.run_id.in_([old_id, new_id])
    if store.rows(select(leads.c.position).where(of_both, leads.c.listing.is_not(None)).limit(1)):
        return None
    before, after = (select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run) for run in (old_id, new_id))
    old, of_new = records.alias(), select(records.c.id).where(records.c.run_id == new_id)
    alike = exists().where(
        old.c.run_id == old_id, old.c.id == records.c.id, _data_without_time(old) == _data_without_time(records)
    )
    may_differ = [records.c.status == "partial", ~alike]
    queries: list[Executable] = [before.except_(after), after.except_(before), after.where(sites.c.record_id.is_(None))]
    rows = select(_ROW_ID).select_from(LEADS_WITH_SITES)
    # A row without a site may have one in the other run, and a user's correction may change a row's site.
    queries += [rows.where(of_both, sites.c.record_id.is_(None)), select(links.c.key)]
    if is_register_checked(store, old_id) and is_register_checked(store, new_id):
        # A site without an IČO was looked up by its name or by the row's IČO, whose answers are not compared here.
        may_differ.append(records.c.company_in.is_(None))
        queries.append(of_new.where(_has_changed_register_answer(old_id, new_id)))
    queries.append(of_new.where(or_(*may_differ)))
    return {id_ for query in queries for row in store.rows(query) for id_ in row if id_}


def earlier_visits(store: Store, run: Run, source_id: int) -> Iterator[list[EarlierVisit]]:
    """Yields, in batches, what the run `source_id` found on the sites that `run` has yet to visit.

    Sites that did not answer then are left out. No transaction is open between batches, so the caller may write.
    """
    then = sites.alias()
    query = (
        select(sites.c.id, records.c.id, records.c.data, records.c.evidence, then.c.found_by)
        .join(then, (then.c.run_id == source_id) & (then.c.id == sites.c.id) & (then.c.is_local == sites.c.is_local))
        .join(records, (records.c.run_id == source_id) & (records.c.id == then.c.record_id))
        .where(sites.c.run_id == run.id, sites.c.status.is_(None), run.shard.holds())
        .where(then.c.status.not_in(schema.NO_ANSWER))
    )
    waiting = store.scalars(query.with_only_columns(sites.c.id))
    for batch in batches(waiting, SITES_WITH_PAGES_PER_QUERY if run.keeps_pages else BATCH):
        found = store.rows(query.where(sites.c.id.in_(batch), then.c.id.in_(batch)))
        kept = load_pages(store, source_id, [row[1] for row in found] if run.keeps_pages else [])
        old, new = (_rows_by_site(store, run_id, batch) for run_id in (source_id, run.id))
        yield [
            EarlierVisit(site, company_from(data, evidence), has_all_fields(data), by, kept[id_], old[site], new[site])
            for site, id_, data, evidence, by in found
        ]


def _rows_by_site(store: Store, run_id: int, site_ids: Sequence[str]) -> defaultdict[str, list[dict[str, str]]]:
    """Returns the rows of the user's list that name each of the sites."""
    found = defaultdict(list)
    for _, site, _, cells in leads_of_sites(store, run_id, site_ids):
        if cells:
            found[site].append(cells)
    return found


def sample_of_leads(store: Store, run_id: int, step: int) -> list[tuple[set[str], dict[str, str] | None]]:
    """Samples every `step`th lead of the run, and returns for each the ids of its site and the cells of its row.

    The ids are those before and after redirects. A lead with neither a site nor a row is left out.
    """
    query = select(leads.c.site_id, sites.c.record_id, leads.c.cells).select_from(LEADS_WITH_SITES)
    rows = store.rows(query.where(leads.c.run_id == run_id, leads.c.position % step == 0))
    return [({site, record} - {None}, cells) for site, record, cells in rows if site or cells]


def known_sites(store: Store, run_id: int, ids: Collection[str]) -> set[str]:
    """Returns those of the sites `ids` that the run lists, or has reached through a redirect or a search."""
    found = (select(id_).where(sites.c.run_id == run_id, id_.in_(ids)) for id_ in (sites.c.id, sites.c.record_id))
    return set(store.scalars(union(*found)))


def users_rows(store: Store, run_id: int) -> Generator[dict[str, str], None, None]:
    """Yields the rows of the list that the run was given."""
    for (cells,) in store.stream(select(leads.c.cells).where(leads.c.run_id == run_id, leads.c.cells.is_not(None))):
        yield cells


def _data_without_time(table: FromClause) -> ColumnElement[str]:
    """Returns an SQL expression for a record's JSON without its `crawled_at`."""
    return func.replace(cast(table.c.data, Text), func.coalesce(table.c.data["crawled_at"].as_string(), ""), "")


def _has_changed_register_answer(old_id: int, new_id: int) -> ColumnElement[bool]:
    """Returns the SQL condition that the register said different things about a record's IČO in two runs.

    A company with an end date always meets the condition, because that day may have come between the runs.
    """
    old, new = schema.run_answers.alias(), schema.run_answers.alias()
    before, after = cast(old.c.subjects, Text), cast(new.c.subjects, Text)
    may_differ = (before != after) | after.contains('"ended_on":"', autoescape=True)
    same_question = old.c.run_id == old_id, new.c.run_id == new_id, old.c.question == new.c.question
    questions = select(func.replace(new.c.question, "directors:", "ico:")).where(*same_question, may_differ)
    return (literal("ico:") + records.c.company_in).in_(questions)
