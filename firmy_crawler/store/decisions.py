"""The user's decisions, and the identities of the companies that they are about. Both outlast the pruning of runs.

A decision is the user's correction or confirmation of one field. A company gets its identity with the first decision
about it. An identity's links are the keys by which the company is recognised in any run: the id of a site or a
directory entry, `ico:` with an IČO, or `name:` with the name and town in a user's row.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import func, select

from .database import Store
from .schema import ICO_KEY, NAME_KEY, ROW_PREFIX, companies, decisions, file_edits, links

LOCK = "decisions"  # the name of the lock that is held from reading a record until the decision is stored

Action = Literal["corrected", "confirmed"]
# Why a key is linked to a company. docs/reference/corrections.md explains each.
Reason = Literal["decided", "redirect", "found", "row", "stated"]


class Decision(NamedTuple):
    id: int
    company_id: int
    record_id: str  # the record that the user was looking at
    field: str
    action: Action
    seen: Any  # the value that the record showed; this and the next two have the record's form
    value: Any  # the value that the user chose
    stated: Any  # what the site itself said at that time
    dismissed: list[str]  # the keys of the warnings that the user has overruled
    since_run: int  # the crawl that `stated` is from
    source: str  # `app`, `command`, or the name of the imported file
    made_at: datetime
    withdrawn_at: datetime | None = None


class FileEdit(NamedTuple):
    """The cells of one field that the user edited in an exported file, as of that file's last import."""

    file_key: str
    record_id: str
    field: str
    company_id: int
    cells: dict[str, str]
    decision_id: int | None  # the decision that was made of them, if any
    latest_known: int  # the field's latest decision at that time
    file_name: str
    saved_at: datetime | None  # when that copy of the file was saved


@dataclass(slots=True, eq=False)
class Identity:
    """One company across runs, with the keys that lead to it and the user's decisions about it."""

    id: int
    company_in: str | None  # as its site or its row gave it, before any correction
    company_name: str | None  # as its site gave it
    links: dict[str, Reason] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)  # oldest first, with the withdrawn ones

    @property
    def sites(self) -> set[str]:
        """Returns the ids of the company's sites and directory entries."""
        return {key for key in self.links if not key.startswith((ICO_KEY, NAME_KEY))}

    @property
    def standing(self) -> list[Decision]:
        """Returns the decisions that have not been withdrawn."""
        return [decision for decision in self.decisions if not decision.withdrawn_at]

    def decided(self, field: str) -> Decision | None:
        """Returns the latest decision about the field that has not been withdrawn."""
        return next((decision for decision in reversed(self.standing) if decision.field == field), None)

    @property
    def is_decided_on_a_row(self) -> bool:
        """Returns whether any of the decisions is about a row of the user's list that had no website."""
        return any(decision.record_id.startswith(ROW_PREFIX) for decision in self.decisions)

    @property
    def true_ico(self) -> str | None:
        """Returns the company's IČO after the user's corrections."""
        decision = self.decided("company_in")
        return decision.value if decision else self.company_in


def list_decisions(store: Store) -> list[Decision]:
    """Returns all the decisions in the store, oldest first, including the withdrawn ones."""
    return [Decision(*row) for row in store.rows(select(decisions).order_by(decisions.c.id))]


def log_version(store: Store) -> int:
    """Returns a counter by which the app notices that the decisions have changed.

    The counter rises by one with each decision made or withdrawn, and falls when decisions are erased.
    """
    return store.scalar(select(func.count() + func.count(decisions.c.withdrawn_at))) or 0


def add_decision(transaction: Store, decision: Decision) -> Decision:
    """Stores a decision, and returns it with the id that the store gave it."""
    values = {name: value for name, value in decision._asdict().items() if name != "id"}
    return decision._replace(id=transaction.scalar(decisions.insert().returning(decisions.c.id), values))


def set_dismissed(transaction: Store, decision_id: int, keys: list[str]) -> None:
    """Replaces a decision's list of the warnings that the user has overruled."""
    transaction.execute(decisions.update().where(decisions.c.id == decision_id).values(dismissed=keys))


def withdraw(transaction: Store, ids: Collection[int], moment: datetime) -> list[Decision]:
    """Marks the decisions as withdrawn, and returns those that were not withdrawn already."""
    in_force = decisions.update().where(decisions.c.id.in_(ids), decisions.c.withdrawn_at.is_(None))
    return [Decision(*row) for row in transaction.rows(in_force.values(withdrawn_at=moment).returning(*decisions.c))]


def edits_of_file(store: Store, file_key: str) -> list[FileEdit]:
    """Returns the cells that the user had edited in an exported workbook when it was last imported.

    `file_key` identifies the export that the workbook came from.
    """
    return [FileEdit(*row) for row in store.rows(select(file_edits).where(file_edits.c.file_key == file_key))]


def keep_file_edits(transaction: Store, edits: list[FileEdit]) -> None:
    """Stores the cells that the user edited in an imported workbook, replacing earlier edits of the same fields."""
    transaction.execute(transaction.upsert(file_edits), [edit._asdict() for edit in edits])


def load_identities(store: Store) -> list[Identity]:
    """Returns all identities, oldest first. They are few enough to hold in memory."""
    log = list_decisions(store)
    found = {row.id: Identity(*row) for row in store.rows(select(companies).order_by(companies.c.id))}
    # Another process may have added or erased a company between these queries.
    for company_id, key, reason in store.rows(select(links)):
        if company_id in found:
            found[company_id].links[key] = reason
    for decision in log:
        if decision.company_id in found:
            found[decision.company_id].decisions.append(decision)
    return list(found.values())


def corrected_icos(identities: Iterable[Identity]) -> dict[str, str | None]:
    """Maps the id of each site whose IČO the user has corrected to the new IČO, or to None if they emptied it."""
    return {
        site: decision.value
        for identity in identities
        if (decision := identity.decided("company_in")) and not decision.record_id.startswith(ROW_PREFIX)
        if decision.value != decision.seen or decision.value != decision.stated
        for site in identity.sites
    }


def add_identity(transaction: Store, company_in: str | None, company_name: str | None) -> Identity:
    """Stores and returns a new identity with this IČO (`company_in`) and name."""
    row = companies.insert().values(company_in=company_in, company_name=company_name)
    return Identity(transaction.scalar(row.returning(companies.c.id)), company_in, company_name)


def save_identity(transaction: Store, identity: Identity, new_links: Mapping[str, Reason]) -> None:
    """Stores the identity's IČO and name, and adds `new_links`, which maps each key to the reason for its link."""
    known = {"company_in": identity.company_in, "company_name": identity.company_name}
    transaction.execute(companies.update().where(companies.c.id == identity.id), known)
    rows = [{"company_id": identity.id, "key": key, "reason": reason} for key, reason in new_links.items()]
    transaction.execute(transaction.upsert(links), rows)


def split_off_sites(transaction: Store, identity: Identity) -> Identity:
    """Moves the company's sites, and the decisions made on them, to a new identity, which it returns."""
    other = add_identity(transaction, identity.company_in, identity.company_name)
    made_on_sites = decisions.c.company_id == identity.id, ~decisions.c.record_id.startswith(ROW_PREFIX)
    transaction.execute(decisions.update().where(*made_on_sites).values(company_id=other.id))
    moved = links.c.company_id == identity.id, links.c.key.in_(identity.sites)
    transaction.execute(links.update().where(*moved).values(company_id=other.id))
    return other
