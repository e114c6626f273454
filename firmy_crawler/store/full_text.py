"""The index behind `firmy related`: each site's latest public text, and the values that connect companies.

A key is the normalised form of such a value, by which it is looked up. `groups` holds lists of alternative words, and a
site matches if it has a word from every list.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, select, text

from ..record import Company
from ..text import compact, fold_words, words
from .database import batches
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
_ADD_KEY = text("INSERT INTO search_keys (record_id, key, value) VALUES (:record_id, :key, :value)")
_BEST_MATCHES = {
    "sqlite": text(
        "SELECT record_id, name, text FROM search_sites WHERE id IN (SELECT id FROM "
        f"(SELECT rowid AS id, rank FROM search_index WHERE search_index MATCH :query LIMIT {MAX_RANKED}) "
        "ORDER BY rank, id LIMIT :most)"
    ),
    "postgresql": text(
        "SELECT record_id, name, text FROM search_sites WHERE id IN (SELECT id FROM "
        f"(SELECT id, terms FROM search_sites WHERE terms @@ CAST(:query AS tsquery) LIMIT {MAX_RANKED}) "
        "AS found ORDER BY ts_rank(terms, CAST(:query AS tsquery)) DESC, id LIMIT :most)"
    ),
}
_HAS_WORDS = {
    "sqlite": "id IN (SELECT rowid FROM search_index WHERE search_index MATCH :query)",
    "postgresql": "terms @@ CAST(:query AS tsquery)",
}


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


def index_sites(connection: Connection, run_id: int, found: Iterable[tuple[Company, list[str]]]) -> None:
    """Indexes each company with the texts of its pages. A site that gave no text this time keeps its earlier entry."""
    with_text = list({company.id: (company, texts) for company, texts in found if any(texts)}.values())
    for batch in batches(with_text, SITES_PER_STATEMENT):
        rows = [(company.id, run_id, _indexed_name(company), _indexed_text(texts)) for company, texts in batch]
        _upsert_texts(connection, rows)
        _replace_keys(connection, [company for company, _ in batch])


def index_values(connection: Connection, run_id: int, companies: Iterable[Company]) -> None:
    """Indexes the companies' names and keys, but no text, unless a later run has indexed them.

    This is for records that were completed from their listings in a directory.
    """
    for company in sorted(companies, key=lambda company: company.id):  # in one order, so that shards cannot deadlock
        if connection.execute(
            _UPSERT_NAME, {"record_id": company.id, "run_id": run_id, "name": _indexed_name(company)}
        ).rowcount:
            _replace_keys(connection, [company])


def _upsert_texts(connection: Connection, rows: list[tuple[str, int, str | None, str]]) -> None:
    """Stores the sites' texts in one statement, because SQLite writes a segment of its index for each statement."""
    columns, update = "record_id, run_id, name, text", "text = excluded.text"
    if connection.dialect.name == "sqlite":
        marks, values = "(?, ?, ?, ?)", [value for row in rows for value in row]
    else:
        columns, update = f"{columns}, terms", f"{update}, terms = excluded.terms"
        marks = "(%s, %s, %s, %s, to_tsvector('simple', %s))"
        values = [value for row in rows for value in (*row, fold_words(row[-1]))]
    statement = f"INSERT INTO search_sites ({columns}) VALUES {', '.join([marks] * len(rows))} {_ON_CONFLICT}, {update}"
    connection.exec_driver_sql(statement, tuple(values))


def _indexed_name(company: Company) -> str | None:
    """Returns the name to show for a company, without NUL characters, which PostgreSQL refuses."""
    name = company.company_name or company.trade_name
    return name and name.replace("\0", "")


def _indexed_text(texts: list[str]) -> str:
    """Returns a site's pages as one text of limited length, without NUL characters."""
    return PAGE_BREAK.join(_shortened_pages(texts)).replace("\0", "")


def _shortened_pages(texts: list[str]) -> list[str]:
    """Cuts the longest pages, mostly terms and conditions, until all the pages fit in MAX_SITE_CHARACTERS."""
    room = MAX_SITE_CHARACTERS
    for done, length in enumerate(sorted(map(len, texts))):
        share = room // (len(texts) - done)
        if length > share:
            return [page[:share] for page in texts]
        room -= length
    return texts


def _replace_keys(connection: Connection, companies: list[Company]) -> None:
    """Replaces the companies' rows in `search_keys` with their current values."""
    connection.execute(_DROP_KEYS, [{"record_id": company.id} for company in companies])
    keys = [
        {"record_id": company.id, "key": key, "value": value}
        for company in companies
        for key, value in set(_connecting_keys(company))
        if "\0" not in value and len(value) < MAX_KEY_LENGTH
    ]
    if keys:
        connection.execute(_ADD_KEY, keys)


def _connecting_keys(company: Company) -> Iterator[tuple[str, str]]:
    """Yields a look-up key and the value itself for each value that may connect the company to another."""
    for value in filter(None, [company.company_in]):
        yield f"company_in:{value}", value
    for value in filter(None, [company.company_name]):
        yield _name_key(value), value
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


def _name_key(name: str) -> str:
    """Returns the key that finds a company by its name. It never connects two companies, since many share a name."""
    return f"name:{compact(name)}"


def _account_key(account: str) -> str:
    """Returns the same key for a Czech bank account in its national form and as an IBAN."""
    if national := re.fullmatch(r"(?:(\d+)-)?(\d+)/(\d{4})", account):
        return national[3] + (national[1] or "").zfill(6) + national[2].zfill(10)
    return account[4:] if account.startswith("CZ") else account


def site_named(connection: Connection, name: str, site_id: str | None) -> tuple[str, str | None] | None:
    """Returns the id and name of the indexed record that `name` means, or None.

    `name` may be its id, an alias, its IČO or its legal name. `site_id` is `name` read as a web address, if it is one.
    """
    known = select(search_sites.c.record_id, search_sites.c.name).order_by(search_sites.c.record_id).limit(1)
    alias = sites.c.run_id.in_(select(runs.c.id)) & (sites.c.id == (site_id or name))
    keys = [f"company_in:{name.replace(' ', '').zfill(8)}", _name_key(name)]
    for ids in (
        [name],
        [site_id or name],
        select(sites.c.record_id).where(alias),
        select(search_keys.c.record_id).where(search_keys.c.key.in_(keys)),
    ):
        if row := connection.execute(known.where(search_sites.c.record_id.in_(ids))).first():
            return row.record_id, row.name
    return None


def shared_values(connection: Connection, record_id: str) -> list[Shared]:
    """Returns the values, other than its name, that the record has in common with other records."""
    own, other = search_keys.alias(), search_keys.alias()
    query = (
        select(own.c.key, own.c.value, other.c.record_id, search_sites.c.name, other.c.value)
        .join(other, (other.c.key == own.c.key) & (other.c.record_id != own.c.record_id))
        .join(search_sites, search_sites.c.record_id == other.c.record_id)
        .where(own.c.record_id == record_id, ~own.c.key.startswith("name:"))
    )
    return [Shared(key.partition(":")[0], *rest) for key, *rest in connection.execute(query)]


def sites_with(connection: Connection, groups: list[list[str]], most: int) -> list[SiteText]:
    """Returns the best-ranked sites with a word of each group. Words must be lower-case ASCII letters and digits."""
    found = connection.execute(
        _BEST_MATCHES[connection.dialect.name], {"query": _full_text_query(connection, groups), "most": most}
    )
    return [SiteText(*row) for row in found]


def all_sites_with(connection: Connection, groups: list[list[str]]) -> Iterator[SiteText]:
    """Yields every site that has a word of each group, in no order."""
    query = text(f"SELECT record_id, name, text FROM search_sites WHERE {_HAS_WORDS[connection.dialect.name]}")
    found = connection.execute(query.execution_options(yield_per=100), {"query": _full_text_query(connection, groups)})
    return (SiteText(*row) for row in found)


def count_sites_with(connection: Connection, groups: list[list[str]]) -> int:
    """Counts the sites that have a word of each group."""
    query = text(f"SELECT count(*) FROM search_sites WHERE {_HAS_WORDS[connection.dialect.name]}")
    return int(connection.execute(query, {"query": _full_text_query(connection, groups)}).scalar_one())


def _full_text_query(connection: Connection, groups: list[list[str]]) -> str:
    """Returns the database's full-text query for a word of each group, and makes PostgreSQL use its index for it."""
    either, both = (" OR ", " AND ") if connection.dialect.name == "sqlite" else (" | ", " & ")
    if connection.dialect.name == "postgresql":
        # Its planner takes each form of a word for a common term, and would read every site instead of the index.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    return both.join(f"({either.join(group)})" for group in groups)


def sample_texts(connection: Connection, most: int, without: list[str]) -> list[str]:
    """Returns the texts of the most recently added sites, except those in `without`."""
    others = select(search_sites.c.text).where(search_sites.c.record_id.not_in(without))
    return list(connection.scalars(others.order_by(search_sites.c.id.desc()).limit(most)))
