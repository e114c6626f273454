"""The index behind `firmy related`: each site's latest public text, and the values that connect companies.

A key is the normalised form of such a value, by which it is looked up. `groups` holds lists of alternative words in
lower-case ASCII, and a site matches if it has a word from every list.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Subquery, column, func, select, text

from ..record import Company
from ..text import compact, fold_words, words
from .database import Store, batches
from .schema import runs, search_keys, search_sites, sites

MAX_SITE_CHARACTERS = 40_000
MAX_KEY_LENGTH = 400  # PostgreSQL limits the size of an index entry
SITES_PER_STATEMENT = 100
PAGE_BREAK = "\f"
MAX_RANKED = 1000  # ranking every site that has a common word would take too long

# Plain SQL, because these run for every site of a crawl, and building a statement costs more than running it.
_ON_CONFLICT = "ON CONFLICT (record_id) DO UPDATE SET run_id = excluded.run_id, name = excluded.name"
_UPSERT_NAME = text(
    "INSERT INTO search_sites (record_id, run_id, name, text) VALUES (:record_id, :run_id, :name, '') "
    f"{_ON_CONFLICT} WHERE excluded.run_id >= search_sites.run_id"
)
_DROP_KEYS = text("DELETE FROM search_keys WHERE record_id = :record_id")
_ADD_KEY = search_keys.insert()
_TEXTS = select(*search_sites.c["record_id", "name", "text"])


class SiteText(NamedTuple):
    id: str
    name: str | None
    text: str


class Shared(NamedTuple):
    """A value of one company, such as a phone number, and the matching value of another company."""

    kind: str
    value: str
    other_id: str
    other_name: str | None
    other_value: str


def index_sites(transaction: Store, run_id: int, found: Iterable[tuple[Company, list[str]]]) -> None:
    """Indexes each company with the texts of its pages. A site that gave no text this time keeps its earlier entry."""
    columns, marks, updated = "record_id, run_id, name, text", "?, ?, ?, ?", "text = excluded.text"
    if is_postgresql := not transaction.path:  # in SQLite, triggers update the index of words
        columns += ", terms"
        marks += ", to_tsvector('simple', ?)"
        updated += ", terms = excluded.terms"
    with_text = {company.id: (company, texts) for company, texts in found if any(texts)}
    # One statement stores many sites, because SQLite writes a segment of its index for each statement.
    for batch in batches(with_text.values(), SITES_PER_STATEMENT):
        values = []
        for company, texts in batch:
            joined = PAGE_BREAK.join(_shortened_pages(texts)).replace("\0", "")
            values += [company.id, run_id, _indexed_name(company), joined]
            values += [fold_words(joined)] if is_postgresql else []
        rows = ", ".join([f"({marks})"] * len(batch))
        statement = f"INSERT INTO search_sites ({columns}) VALUES {rows} {_ON_CONFLICT}, {updated}"
        transaction.execute_sql(statement, tuple(values))
        _replace_keys(transaction, [company for company, _ in batch])


def index_values(transaction: Store, run_id: int, companies: Iterable[Company]) -> None:
    """Indexes the companies' names and connecting values, but no text, unless a later run has indexed them.

    The export calls it for records whose empty fields it has filled from a directory's entries.
    """
    for company in sorted(companies, key=lambda company: company.id):  # in one order, so that shards cannot deadlock
        row = {"record_id": company.id, "run_id": run_id, "name": _indexed_name(company)}
        if transaction.execute(_UPSERT_NAME, row):
            _replace_keys(transaction, [company])


def move_index_to_run(store: Store, run_id: int, record_ids: Collection[str]) -> None:
    """Assigns the sites' entries in the search index to this run, so that deleting an earlier run keeps them."""
    chosen = search_sites.c.record_id.in_(record_ids), search_sites.c.run_id < run_id
    store.execute(search_sites.update().where(*chosen).values(run_id=run_id))


def _indexed_name(company: Company) -> str | None:
    """Returns the name to show for a company, without NUL characters, which PostgreSQL refuses."""
    name = company.company_name or company.trade_name
    return name and name.replace("\0", "")


def _shortened_pages(texts: list[str]) -> list[str]:
    """Returns the pages' texts with the longest ones cut, so that together they fit in MAX_SITE_CHARACTERS."""
    room = MAX_SITE_CHARACTERS
    for done, length in enumerate(sorted(map(len, texts))):
        share = room // (len(texts) - done)
        if length > share:
            return [page[:share] for page in texts]
        room -= length
    return texts


def _replace_keys(transaction: Store, companies: list[Company]) -> None:
    """Replaces the companies' rows in `search_keys` with their current values."""
    transaction.execute(_DROP_KEYS, [{"record_id": company.id} for company in companies])
    keys = [
        {"record_id": company.id, "key": key, "value": value}
        for company in companies
        for key, value in set(_connecting_keys(company))
        if "\0" not in value and len(value) < MAX_KEY_LENGTH
    ]
    transaction.execute(_ADD_KEY, keys)


def _connecting_keys(company: Company) -> Iterator[tuple[str, str]]:
    """Yields a look-up key and the value itself for each value that may connect the company to another."""
    for value in filter(None, [company.company_in]):
        yield f"company_in:{value}", value
    for value in filter(None, [company.company_name]):  # this key only finds a company, since many share a name
        yield f"name:{compact(value)}", value
    for value in company.phones:
        yield f"phone:{value}", value
    for value in company.emails:
        yield f"email:{value}", value
    for value in company.bank_accounts:
        yield f"bank_account:{_account_key(value)}", value
    for value in filter(None, [company.company_address, *company.addresses]):
        # The key is coarse, so that all spellings of an address share it. The caller compares the whole values.
        parts = words(value.partition(",")[0])
        street = max(filter(str.isalpha, parts), key=len, default="")
        yield from ((f"address:{street} {number}", value) for number in filter(str.isdigit, parts))


def _account_key(account: str) -> str:
    """Returns the same key for a Czech bank account in its national form and as an IBAN."""
    if national := re.fullmatch(r"(?:(\d+)-)?(\d+)/(\d{4})", account):
        return national[3] + (national[1] or "").zfill(6) + national[2].zfill(10)
    return account[4:] if account.startswith("CZ") else account


def site_named(store: Store, name: str, site_id: str | None) -> tuple[str, str | None] | None:
    """Looks up a company by the text `name`, and returns the id and name of its record, or None.

    `name` may be the record's id, a domain that redirects to it, its IČO or its legal name. `site_id` is the domain in
    `name` if that is a web address, and otherwise None.
    """
    known = select(search_sites.c.record_id, search_sites.c.name).order_by(search_sites.c.record_id).limit(1)
    alias = sites.c.run_id.in_(select(runs.c.id)) & (sites.c.id == (site_id or name))
    keys = [f"company_in:{name.replace(' ', '').zfill(8)}", f"name:{compact(name)}"]
    for ids in (
        [name],
        [site_id or name],
        select(sites.c.record_id).where(alias),
        select(search_keys.c.record_id).where(search_keys.c.key.in_(keys)),
    ):
        if found := store.rows(known.where(search_sites.c.record_id.in_(ids))):
            return found[0].record_id, found[0].name
    return None


def shared_values(store: Store, record_id: str) -> list[Shared]:
    """Returns each phone, e-mail, IČO, bank account or address that the record shares with another record."""
    own, other = search_keys.alias(), search_keys.alias()
    query = (
        select(own.c.key, own.c.value, other.c.record_id, search_sites.c.name, other.c.value)
        .join(other, (other.c.key == own.c.key) & (other.c.record_id != own.c.record_id))
        .join(search_sites, search_sites.c.record_id == other.c.record_id)
        .where(own.c.record_id == record_id, ~own.c.key.startswith("name:"))
    )
    return [Shared(key.partition(":")[0], *rest) for key, *rest in store.rows(query)]


def sites_with(reader: Store, groups: list[list[str]], most: int) -> list[SiteText]:
    """Returns the `most` best-ranked sites that have a word of each group."""
    ranked = select(_matches(reader, groups)).limit(MAX_RANKED).subquery()
    best = select(ranked.c.id).order_by(ranked.c.rank, ranked.c.id).limit(most)
    return [SiteText(*row) for row in reader.rows(_TEXTS.where(search_sites.c.id.in_(best)))]


def all_sites_with(reader: Store, groups: list[list[str]]) -> Iterator[SiteText]:
    """Yields every site that has a word of each group, in no order."""
    query = _TEXTS.where(search_sites.c.id.in_(select(_matches(reader, groups).c.id)))
    return (SiteText(*row) for row in reader.stream(query, rows_in_memory=100))


def count_sites_with(reader: Store, groups: list[list[str]]) -> int:
    """Counts the sites that have a word of each group."""
    return int(reader.scalar(select(func.count()).select_from(_matches(reader, groups))))


def _matches(reader: Store, groups: list[list[str]]) -> Subquery:
    """Returns a subquery for the `id` and `rank` (lower is better) of each site that has a word of each group.

    `reader` must come from `Store.reading`, since PostgreSQL needs a setting on the connection that runs the query.
    """
    if reader.path:
        either, both = " OR ", " AND "
        sql = "SELECT rowid AS id, rank FROM search_index WHERE search_index MATCH :query"
    else:
        either, both, terms = " | ", " & ", "CAST(:query AS tsquery)"
        sql = f"SELECT id, -ts_rank(terms, {terms}) AS rank FROM search_sites WHERE terms @@ {terms}"
        # PostgreSQL's planner overestimates the matches, and would scan the whole table instead of the index.
        reader.execute_sql("SET LOCAL enable_seqscan = off")
    query = both.join(f"({either.join(group)})" for group in groups)
    return text(sql).bindparams(query=query).columns(column("id"), column("rank")).subquery()


def sample_texts(store: Store, most: int, without: list[str]) -> list[str]:
    """Returns the texts of the `most` sites that were indexed last, skipping the records whose ids are in `without`."""
    others = select(search_sites.c.text).where(search_sites.c.record_id.not_in(without))
    return store.scalars(others.order_by(search_sites.c.id.desc()).limit(most))
