"""Creates a new store's tables, and brings an older store to the present revision of the schema.

Tables, columns and indexes are added as schema.py declares them, so a revision needs code only for rows that it moves.
"""

import re
from collections import defaultdict
from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy import Connection, select
from sqlalchemy.schema import CreateColumn

from ..text import compact
from . import schema
from .schema import ICO_KEY, NAME_KEY, ROW_PREFIX, SEARCH_PREFIX, Json, Moment, records, runs, sites

# The tables that each revision added. A PostgreSQL database may hold another program's table of the same name.
_NEW_TABLES = {
    "0001": "alembic_version runs shards leads sites records pages",
    "0002": "search_sites search_keys register_answers register_runs",
    "0003": "",
    "0004": "run_answers",
    "0005": "llm_answers companies links decisions file_edits forgotten",
}
REVISIONS = list(_NEW_TABLES)
SAME_COMMAND_SECONDS = 0.1  # keys that were forgotten within this time came from one `firmy forget`

_ADD_TEXT = "INSERT INTO search_index (rowid, text) VALUES (new.id, new.text);"
_REMOVE_TEXT = "INSERT INTO search_index (search_index, rowid, text) VALUES ('delete', old.id, old.text);"
_FULL_TEXT_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_index USING fts5"
        "(text, content=search_sites, content_rowid=id, tokenize='unicode61 remove_diacritics 2')",
        f"CREATE TRIGGER search_added AFTER INSERT ON search_sites BEGIN {_ADD_TEXT} END",
        f"CREATE TRIGGER search_removed AFTER DELETE ON search_sites BEGIN {_REMOVE_TEXT} END",
        "CREATE TRIGGER search_changed AFTER UPDATE OF text ON search_sites WHEN new.text != old.text "
        f"BEGIN {_REMOVE_TEXT} {_ADD_TEXT} END",
    ],
    "postgresql": [
        "ALTER TABLE search_sites ADD COLUMN terms TSVECTOR",
        "CREATE INDEX search_index ON search_sites USING gin (terms)",
    ],
}


def stored_revision(connection: Connection) -> str:
    """Returns the revision of the database's tables, or an empty text if it has none."""
    has_version = sa.inspect(connection).has_table(schema.version.name)
    return (has_version and connection.scalar(select(schema.version))) or ""


def upgrade(connection: Connection) -> None:
    """Creates or upgrades the tables within the connection's transaction, which makes the change all or nothing."""
    old = stored_revision(connection)
    forgotten: dict[str, datetime] = {}
    if "0002" <= old < "0005":  # the table got a new primary key, so it is made again
        forgotten = dict(connection.execute(select(*schema.forgotten_keys.c["id", "forgotten_at"])).all())
        schema.forgotten_keys.drop(connection)
    _add_missing_structure(connection, old)
    if old < "0002":
        for statement in _FULL_TEXT_INDEX[connection.dialect.name]:
            connection.exec_driver_sql(statement)
    if old < "0004":  # only the latest answers were kept, so they are all that an earlier run can have
        answers = select(schema.register_runs, schema.register_answers).join(schema.register_answers, sa.true())
        connection.execute(schema.run_answers.insert().from_select(schema.run_answers.c.keys(), answers))
    if old == "0004":
        _move_corrections(connection)
    if old and old < "0005":
        _group_forgotten_keys(connection, forgotten)
        _mark_rereadings(connection)
        _remove_birth_numbers(connection)
    connection.execute(schema.version.delete())
    connection.execute(schema.version.insert().values(version_num=REVISIONS[-1]))


def _add_missing_structure(connection: Connection, old: str) -> None:
    """Creates the tables that came after the revision `old`, and adds missing columns and indexes to the others."""
    new = " ".join(names for revision, names in _NEW_TABLES.items() if revision > old).split()
    for table in schema.metadata.sorted_tables:
        if table.name in new:
            table.create(connection, checkfirst=table is schema.version)
            continue
        present = {column["name"] for column in sa.inspect(connection).get_columns(table.name)}
        for column in table.c:
            if column.name not in present:
                definition = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
        for index in table.indexes:
            index.create(connection, checkfirst=True)


def _move_corrections(connection: Connection) -> None:
    """Replaces the table `corrections` of revision 0004 with decisions, and gives each corrected record an identity."""
    searches = "SELECT record_id, wanted FROM sites WHERE record_id IN (SELECT record_id FROM corrections)"
    row_keys = defaultdict(set)  # for each site that a search found, the keys of the rows that it was found for
    for record_id, wanted in connection.execute(sa.text(searches).columns(wanted=Json)):
        if wanted and wanted["company_in"]:
            row_keys[record_id].add(ICO_KEY + wanted["company_in"])
        elif wanted and wanted["names"]:
            row_keys[record_id].add(f"{NAME_KEY}{compact(wanted['names'][0])}:{compact(wanted['town'] or '')}")
    query = sa.text("SELECT * FROM corrections ORDER BY made_at, record_id, field")
    company_ids: dict[str, int] = {}
    for old in connection.execute(query.columns(value=Json, stated=Json, dismissed=Json, made_at=Moment)).all():
        if old.record_id not in company_ids:
            company_ids[old.record_id] = _add_company(connection, old.record_id, old.since_run, row_keys[old.record_id])
        action = "confirmed" if old.value == old.stated else "corrected"
        added = {"company_id": company_ids[old.record_id], "action": action, "seen": old.stated, "source": ""}
        connection.execute(schema.decisions.insert(), old._asdict() | added)
    connection.exec_driver_sql("DROP TABLE corrections")


def _add_company(connection: Connection, record_id: str, run_id: int, row_keys: set[str]) -> int:
    """Stores the identity of a record that was corrected in a run, links it to its keys, and returns its id."""
    since = select(records.c.company_in, records.c.company_name).where(schema.IN_ANY_RUN, records.c.run_id >= run_id)
    stated = connection.execute(since.where(records.c.id == record_id).order_by(records.c.run_id)).first()
    ico, name = stated or (None, None)
    own_key = record_id.removeprefix(ROW_PREFIX)
    icos = [key.removeprefix(ICO_KEY) for key in (own_key, *sorted(row_keys)) if key.startswith(ICO_KEY)]
    company = schema.companies.insert().values(company_in=ico or next(iter(icos), None), company_name=name)
    company_id: int = connection.execute(company.returning(schema.companies.c.id)).scalar_one()
    reasons = {**({ICO_KEY + ico: "stated"} if ico else {}), **dict.fromkeys(row_keys, "row"), own_key: "decided"}
    links = [{"company_id": company_id, "key": key, "reason": reason} for key, reason in reasons.items()]
    connection.execute(schema.links.insert(), links)
    return company_id


def _group_forgotten_keys(connection: Connection, times: dict[str, datetime]) -> None:
    """Stores each forgotten key with its company. A search belongs to the sites that were forgotten with it."""
    site_times = {key: moment for key, moment in times.items() if not key.startswith(SEARCH_PREFIX)}
    for key, moment in times.items():
        others = {} if key in site_times else site_times
        together = [site for site in others if abs((others[site] - moment).total_seconds()) < SAME_COMMAND_SECONDS]
        rows = [{"id": key, "company": company, "forgotten_at": moment} for company in together or [key]]
        connection.execute(schema.forgotten_keys.insert(), rows)


def _mark_rereadings(connection: Connection) -> None:
    """Sets `reread_of` for each run that read a crawl's kept pages again.

    Such a run has no shards, and its sites keep the times at which that crawl finished them.
    """
    copies = select(runs.c.id).where(runs.c.keeps_pages, runs.c.id.not_in(select(schema.shards.c.run_id)))
    earlier = sites.alias()
    same_visit = (earlier.c.id == sites.c.id) & (earlier.c.finished_at == sites.c.finished_at)
    for run_id in connection.scalars(copies).all():
        is_earlier = earlier.c.run_id.in_(select(runs.c.id).where(runs.c.id < run_id))
        crawl = connection.scalar(
            select(sa.func.min(earlier.c.run_id)).where(sites.c.run_id == run_id, is_earlier, same_visit)
        )
        connection.execute(runs.update().where(runs.c.id == run_id).values(reread_of=crawl))


def _remove_birth_numbers(connection: Connection) -> None:
    """Removes sole traders' birth numbers from the register's stored answers, and marks the cached answers as stale."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # or the old bytes would stay in the file
    for table in (schema.register_answers, schema.run_answers):
        for row in connection.execute(select(table).where(sa.cast(table.c.subjects, sa.Text).contains('"CZ'))).all():
            # A company's VAT id has eight digits, and that of a group of companies starts with CZ699.
            personal = [one for one in row.subjects if re.match(r"(?!CZ699).{11}", one.get("vat_id") or "")]
            for subject in personal:
                subject["vat_id"] = None
            if personal:
                same_row = (column == row._mapping[column] for column in table.primary_key)
                connection.execute(table.update().where(*same_row).values(subjects=row.subjects))
    # The cache may hold false misses, and ended subjects that read as active. Each run keeps its own answers.
    connection.execute(schema.register_answers.update().values(asked_at=datetime(2000, 1, 1, tzinfo=UTC)))
