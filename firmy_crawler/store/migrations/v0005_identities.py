"""Revision 0005 adds companies' identities, decisions, a language model's answers and the codes of stored messages.

A decision is the user's correction or confirmation of a field. An identity is a company that decisions are about, and
its keys, such as `ico:27000001`, recognise it in later runs. A search looks for the website of a row in the user's
list.
"""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from firmy_crawler.text import compact

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)
JSON = sa.JSON(none_as_null=True)
SAME_COMMAND_SECONDS = 0.1


def upgrade() -> None:
    """Adds the columns and tables of revision 0005, and moves older rows into them."""
    op.add_column("runs", sa.Column("questions", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("runs", sa.Column("reread_of", sa.Integer))
    op.add_column("runs", sa.Column("notice", sa.Text))
    for name in ("error_reason", "incomplete_reason", "notice_reason"):
        op.add_column("runs", sa.Column(name, sa.JSON))
    op.add_column("runs", sa.Column("name", sa.Text))
    op.add_column("shards", sa.Column("stop_asked_at", MOMENT))
    for table in ("leads", "sites"):
        op.add_column(table, sa.Column("problem_reason", sa.JSON))
    op.create_table(
        "llm_answers",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("answer", sa.JSON, nullable=False),
        sa.Column("asked_at", MOMENT, nullable=False),
    )
    connection = op.get_bind()
    _move_corrections(connection)
    _group_forgotten_keys(connection)
    _mark_rereadings(connection)
    _clean_register_answers(connection)


def _company_id(**options: Any) -> sa.Column[int]:
    """Returns a column that refers to a company's identity."""
    return sa.Column("company_id", sa.Integer, sa.ForeignKey("companies.id", ondelete="CASCADE"), **options)


def _move_corrections(connection: sa.Connection) -> None:
    """Replaces the table `corrections` with decisions, and gives each corrected record an identity."""
    companies = op.create_table(
        "companies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("company_in", sa.Text),
        sa.Column("company_name", sa.Text),
    )
    links = op.create_table(
        "links",
        _company_id(primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("reason", sa.Text, nullable=False),
    )
    decisions = op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, primary_key=True),
        _company_id(nullable=False, index=True),
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("field", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("seen", JSON),
        sa.Column("value", JSON),
        sa.Column("stated", JSON),
        sa.Column("dismissed", JSON, nullable=False),
        sa.Column("since_run", sa.Integer, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("made_at", MOMENT, nullable=False),
        sa.Column("withdrawn_at", MOMENT),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "file_edits",
        sa.Column("file_key", sa.Text, primary_key=True),
        sa.Column("record_id", sa.Text, primary_key=True),
        sa.Column("field", sa.Text, primary_key=True),
        _company_id(nullable=False),
        sa.Column("cells", JSON, nullable=False),
        sa.Column("decision_id", sa.Integer),
        sa.Column("latest_known", sa.Integer, nullable=False),
        sa.Column("file_name", sa.Text, nullable=False),
        sa.Column("saved_at", MOMENT),
    )
    old = sa.text("SELECT * FROM corrections ORDER BY made_at, record_id, field")
    corrections = connection.execute(old.columns(value=JSON, stated=JSON, dismissed=JSON, made_at=MOMENT)).all()
    row_keys = _keys_of_found_rows(connection)
    ids: dict[str, int] = {}
    for correction in corrections:
        if (record_id := correction.record_id) not in ids:
            key = record_id.removeprefix("row/")
            found = row_keys.get(record_id, set())
            ico, name = _operator(connection, record_id, correction.since_run)
            icos = [one.removeprefix("ico:") for one in (key, *sorted(found)) if one.startswith("ico:")]
            company = companies.insert().values(company_in=ico or next(iter(icos), None), company_name=name)
            ids[record_id] = connection.execute(company.returning(companies.c.id)).scalar_one()
            reasons = {**({f"ico:{ico}": "stated"} if ico else {}), **dict.fromkeys(found, "row"), key: "decided"}
            rows = [{"company_id": ids[record_id], "key": key, "reason": reason} for key, reason in reasons.items()]
            connection.execute(links.insert(), rows)
        action = "confirmed" if correction.value == correction.stated else "corrected"
        added = {"company_id": ids[record_id], "action": action, "seen": correction.stated, "source": ""}
        connection.execute(decisions.insert(), {**correction._mapping, **added})
    op.drop_table("corrections")


def _operator(connection: sa.Connection, record_id: str, run_id: int) -> tuple[Any, ...]:
    """Returns the IČO and name in the site's record of the run `run_id` or, failing that, of the next run with one."""
    query = sa.text(
        "SELECT company_in, company_name FROM records "
        "WHERE run_id IN (SELECT id FROM runs WHERE id >= :run) AND id = :id ORDER BY run_id LIMIT 1"
    )
    return tuple(connection.execute(query, {"run": run_id, "id": record_id}).first() or (None, None))


def _keys_of_found_rows(connection: sa.Connection) -> dict[str, set[str]]:
    """Maps each corrected site that a search found to the IČO keys or name keys of the rows that were searched for."""
    query = sa.text(
        "SELECT record_id, wanted FROM sites "
        "WHERE wanted IS NOT NULL AND record_id IN (SELECT record_id FROM corrections)"
    )
    keys = defaultdict(set)
    for record_id, wanted in connection.execute(query.columns(wanted=JSON)):
        if wanted["company_in"]:
            keys[record_id].add(f"ico:{wanted['company_in']}")
        elif wanted["names"]:
            keys[record_id].add(f"name:{compact(wanted['names'][0])}:{compact(wanted['town'] or '')}")
    return keys


def _group_forgotten_keys(connection: sa.Connection) -> None:
    """Rebuilds the table `forgotten` with the column `company`, which groups the ids that were erased together.

    A site is its own company. A search joins the sites that were forgotten at the same moment.
    """
    old = connection.execute(sa.text("SELECT id, forgotten_at FROM forgotten").columns(forgotten_at=MOMENT)).all()
    op.drop_table("forgotten")
    table = op.create_table(
        "forgotten",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("company", sa.Text, primary_key=True),
        sa.Column("forgotten_at", MOMENT, nullable=False),
    )
    sites = [(key, moment) for key, moment in old if not key.startswith("find/")]
    rows = []
    for key, moment in old:
        together = (site for site, then in sites if abs((then - moment).total_seconds()) < SAME_COMMAND_SECONDS)
        companies = list(together) if key.startswith("find/") else []
        rows += [{"id": key, "company": company, "forgotten_at": moment} for company in companies or [key]]
    op.bulk_insert(table, rows)


def _mark_rereadings(connection: sa.Connection) -> None:
    """Sets `reread_of` to the original crawl for each run that only extracted that crawl's saved pages again.

    Such a run is recognised by having no rows in `shards`, and by sites with the same finishing times as the crawl's.
    """
    copies = sa.text("SELECT id FROM runs WHERE keeps_pages AND id NOT IN (SELECT run_id FROM shards)")
    origin = sa.text(
        "UPDATE runs SET reread_of = (SELECT min(earlier.run_id) FROM sites copied JOIN sites earlier "
        "ON earlier.run_id IN (SELECT id FROM runs WHERE id < :run) AND earlier.id = copied.id "
        "AND earlier.finished_at = copied.finished_at WHERE copied.run_id = :run) WHERE id = :run"
    )
    for run_id in connection.scalars(copies).all():
        connection.execute(origin, {"run": run_id})


def _clean_register_answers(connection: sa.Connection) -> None:
    """Removes sole traders' birth numbers from the register's stored answers, and marks the cached ones as stale."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # so that the old bytes do not stay in the file
    for name, keys in [("register_answers", ["question"]), ("run_answers", ["run_id", "question"])]:
        table = sa.table(name, *map(sa.column, keys), sa.column("subjects", sa.JSON))
        has_vat_id = sa.cast(table.c.subjects, sa.Text).contains('"CZ')
        for *key, subjects in connection.execute(sa.select(table).where(has_vat_id)).all():
            cleaned = [subject | {"vat_id": None} if _has_birth_number(subject) else subject for subject in subjects]
            if cleaned != subjects:
                same_row = (table.c[column] == value for column, value in zip(keys, key, strict=True))
                connection.execute(table.update().where(*same_row).values(subjects=cleaned))
    # Earlier releases cached some wrong answers, so the whole cache expires. Each run keeps its own copy.
    cache = sa.table("register_answers", sa.column("asked_at", MOMENT))
    connection.execute(cache.update().values(asked_at=datetime(2000, 1, 1, tzinfo=UTC)))


def _has_birth_number(subject: dict[str, str | None]) -> bool:
    """Returns whether the subject's VAT id is a person's birth number. An id that starts with CZ699 is a group's."""
    vat_id = subject.get("vat_id") or ""
    return len(vat_id) > 10 and not vat_id.startswith("CZ699")
