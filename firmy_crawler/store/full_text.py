"""The search index: each site's latest public text, and the values by which companies are connected."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Connection, ForeignKey, Index, Integer, Table, Text, select, text

from ..record import Company
from ..text import compact, fold_words, words
from .schema import metadata, runs, sites

LONGEST_TEXT = 40_000  # characters a site
LONGEST_KEY = 400  # PostgreSQL limits the size of an index entry
SITES_A_STATEMENT = 100
PAGE_BREAK = "\f"
MOST_RANKED = 1000  # ranking every site that has a common word would take too long

search_sites = Table(
    "search_sites",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("record_id", Text, nullable=False, unique=True),
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("name", Text),
    Column("text", Text, nullable=False),
)

search_keys = Table(
    "search_keys",
    metadata,
    Column("record_id", Text, ForeignKey("search_sites.record_id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    Index("search_keys_by_key", "key"),
)

# Plain SQL, because these run for every site of a crawl, and building a statement costs more than running it.
_ON_CONFLICT = "ON CONFLICT (record_id) DO UPDATE SET run_id = excluded.run_id, name = excluded.name"
_PUT_NAME = text(
    "INSERT INTO search_sites (record_id, run_id, name, text) VALUES (:record_id, :run_id, :name, '') "
    f"{_ON_CONFLICT} WHERE excluded.run_id >= search_sites.run_id"
)
_DROP_KEYS = text("DELETE FROM search_keys WHERE record_id = :record_id")
_ADD_KEY = text("INSERT INTO search_keys (record_id, key, value) VALUES (:record_id, :key, :value)")
_MATCHING = {
    "sqlite": text(
        "SELECT record_id, name, text FROM search_sites WHERE id IN (SELECT id FROM "
        f"(SELECT rowid AS id, rank FROM search_index WHERE search_index MATCH :query LIMIT {MOST_RANKED}) "
        "ORDER BY rank, id LIMIT :most)"
    ),
    "postgresql": text(
        "SELECT record_id, name, text FROM search_sites WHERE id IN (SELECT id FROM "
        f"(SELECT id, terms FROM search_sites WHERE terms @@ CAST(:query AS tsquery) LIMIT {MOST_RANKED}) "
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
    """One of a company's values, and the value of another that has the same key."""

    kind: str
    value: str
    other_id: str
    other_name: str | None
    other_value: str


def index_sites(connection: Connection, run_id: int, found: Iterable[tuple[Company, list[str]]]) -> None:
    """Takes each company with the texts of its pages. A site that gave no text this time keeps what is known of it."""
    read = list({company.id: (company, texts) for company, texts in found if any(texts)}.values())
    for start in range(0, len(read), SITES_A_STATEMENT):
        some = read[start : start + SITES_A_STATEMENT]
        _put_texts(connection, [(company.id, run_id, _name(company), _body(texts)) for company, texts in some])
        _replace_keys(connection, [company for company, _ in some])


def index_values(connection: Connection, run_id: int, companies: Iterable[Company]) -> None:
    """For records that directory data has filled. Their text stays, and so does what a later run has found."""
    for company in sorted(companies, key=lambda company: company.id):  # in one order, so that shards cannot deadlock
        if connection.execute(_PUT_NAME, {"record_id": company.id, "run_id": run_id, "name": _name(company)}).rowcount:
            _replace_keys(connection, [company])


def _put_texts(connection: Connection, rows: list[tuple[str, int, str | None, str]]) -> None:
    """In one statement, because SQLite writes a segment of its index for each."""
    columns, update = "record_id, run_id, name, text", "text = excluded.text"
    if connection.dialect.name == "sqlite":
        marks, values = "(?, ?, ?, ?)", [value for row in rows for value in row]
    else:
        columns, update = f"{columns}, terms", f"{update}, terms = excluded.terms"
        marks = "(%s, %s, %s, %s, to_tsvector('simple', %s))"
        values = [value for row in rows for value in (*row, fold_words(row[-1]))]
    statement = f"INSERT INTO search_sites ({columns}) VALUES {', '.join([marks] * len(rows))} {_ON_CONFLICT}, {update}"
    connection.exec_driver_sql(statement, tuple(values))


def _name(company: Company) -> str | None:
    name = company.company_name or company.trade_name
    return name and name.replace("\0", "")


def _body(texts: list[str]) -> str:
    return PAGE_BREAK.join(_shortened(texts)).replace("\0", "")


def _shortened(texts: list[str]) -> list[str]:
    """Cuts the longest pages, which are mostly terms and conditions, and leaves the short ones whole."""
    room = LONGEST_TEXT
    for done, length in enumerate(sorted(map(len, texts))):
        share = room // (len(texts) - done)
        if length > share:
            return [page[:share] for page in texts]
        room -= length
    return texts


def _replace_keys(connection: Connection, companies: list[Company]) -> None:
    connection.execute(_DROP_KEYS, [{"record_id": company.id} for company in companies])
    keys = [
        {"record_id": company.id, "key": key, "value": value}
        for company in companies
        for key, value in set(_keys(company))
        if "\0" not in value and len(value) < LONGEST_KEY
    ]
    if keys:
        connection.execute(_ADD_KEY, keys)


def _keys(company: Company) -> Iterator[tuple[str, str]]:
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
        # Coarse on purpose, so that spellings of one address meet. Whoever reads a match compares the whole values.
        parts = words(value.partition(",")[0])
        street = max(filter(str.isalpha, parts), key=len, default="")
        yield from ((f"address:{street} {number}", value) for number in filter(str.isdigit, parts))


def _name_key(name: str) -> str:
    """It serves to look a company up. A name connects none, since many people share one."""
    return f"name:{compact(name)}"


def _account_key(account: str) -> str:
    """The national part of a Czech IBAN, which the usual form of the same account also gives."""
    if national := re.fullmatch(r"(?:(\d+)-)?(\d+)/(\d{4})", account):
        return national[3] + (national[1] or "").zfill(6) + national[2].zfill(10)
    return account[4:] if account.startswith("CZ") else account


def site_named(connection: Connection, name: str, site_id: str | None) -> tuple[str, str | None] | None:
    """The id and name of the record with this id, alias, IČO or legal name. Of several, the first."""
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
    own, other = search_keys.alias(), search_keys.alias()
    query = (
        select(own.c.key, own.c.value, other.c.record_id, search_sites.c.name, other.c.value)
        .join(other, (other.c.key == own.c.key) & (other.c.record_id != own.c.record_id))
        .join(search_sites, search_sites.c.record_id == other.c.record_id)
        .where(own.c.record_id == record_id, ~own.c.key.startswith("name:"))
    )
    return [Shared(key.partition(":")[0], *rest) for key, *rest in connection.execute(query)]


def sites_with(connection: Connection, groups: list[list[str]], most: int) -> list[SiteText]:
    """The best sites that have a word of each group. Words are folded: ASCII letters and digits only."""
    found = connection.execute(_MATCHING[connection.dialect.name], {"query": _query(connection, groups), "most": most})
    return [SiteText(*row) for row in found]


def all_sites_with(connection: Connection, groups: list[list[str]]) -> Iterator[SiteText]:
    """Like `sites_with`, but every such site, in no order and a few in memory at a time."""
    query = text(f"SELECT record_id, name, text FROM search_sites WHERE {_HAS_WORDS[connection.dialect.name]}")
    found = connection.execute(query.execution_options(yield_per=100), {"query": _query(connection, groups)})
    return (SiteText(*row) for row in found)


def count_sites_with(connection: Connection, groups: list[list[str]]) -> int:
    query = text(f"SELECT count(*) FROM search_sites WHERE {_HAS_WORDS[connection.dialect.name]}")
    return int(connection.execute(query, {"query": _query(connection, groups)}).scalar_one())


def _query(connection: Connection, groups: list[list[str]]) -> str:
    either, both = (" OR ", " AND ") if connection.dialect.name == "sqlite" else (" | ", " & ")
    if connection.dialect.name == "postgresql":
        # Its planner takes each form of a word for a common term, and would read every site instead of the index.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    return both.join(f"({either.join(group)})" for group in groups)


def sample_texts(connection: Connection, most: int, without: list[str]) -> list[str]:
    others = select(search_sites.c.text).where(search_sites.c.record_id.not_in(without))
    return list(connection.scalars(others.order_by(search_sites.c.id.desc()).limit(most)))
