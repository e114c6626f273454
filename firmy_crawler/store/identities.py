"""The identities of companies, and the keys that are linked to them.

A key is the id of a site or a directory entry, `ico:` with an IČO, or `name:` with the name and town in a user's row. A
company gets its identity with the first decision about it. A decision is the user's correction or confirmation of one
of its values.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from .database import Store
from .decisions import Decision, list_decisions
from .schema import ROW_PREFIX, companies, decisions, file_edits, links

ICO_KEY, NAME_KEY = "ico:", "name:"

# Why a key is linked to a company. docs/reference/corrections.md explains each.
Reason = Literal["decided", "redirect", "found", "row", "stated"]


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
        """Returns whether any decision was made on one of the user's rows that had no site."""
        return any(decision.record_id.startswith(ROW_PREFIX) for decision in self.decisions)

    @property
    def true_ico(self) -> str | None:
        """Returns the company's IČO after the user's corrections."""
        decision = self.decided("company_in")
        return decision.value if decision else self.company_in


def load_identities(store: Store) -> list[Identity]:
    """Returns all identities, oldest first. They are few enough to hold in memory."""
    log = list_decisions(store)
    with store.reading() as connection:
        found = {row.id: Identity(*row) for row in connection.execute(select(companies).order_by(companies.c.id))}
        linked = connection.execute(select(links)).all()
    # Another process may have added or erased a company between these queries.
    for company_id, key, reason in linked:
        if company_id in found:
            found[company_id].links[key] = reason
    for decision in log:
        if decision.company_id in found:
            found[decision.company_id].decisions.append(decision)
    return list(found.values())


def corrected_icos(identities: Iterable[Identity]) -> dict[str, str | None]:
    """Returns the IČO that the user set, by site, for the sites whose IČO they corrected or emptied."""
    return {
        site: decision.value
        for identity in identities
        if (decision := identity.decided("company_in")) and not decision.record_id.startswith(ROW_PREFIX)
        if decision.value != decision.seen or decision.value != decision.stated
        for site in identity.sites
    }


def add_identity(connection: Connection, company_in: str | None, company_name: str | None) -> Identity:
    """Stores and returns a new identity with this IČO (`company_in`) and name."""
    row = insert(companies).values(company_in=company_in, company_name=company_name)
    return Identity(connection.execute(row.returning(companies.c.id)).scalar_one(), company_in, company_name)


def save_identity(store: Store, connection: Connection, identity: Identity, new_links: Mapping[str, Reason]) -> None:
    """Updates the identity's IČO and name, and links further keys to it."""
    known = {"company_in": identity.company_in, "company_name": identity.company_name}
    connection.execute(update(companies).where(companies.c.id == identity.id), known)
    if rows := [{"company_id": identity.id, "key": key, "reason": reason} for key, reason in new_links.items()]:
        connection.execute(store.upsert(links), rows)


def split_off_sites(connection: Connection, identity: Identity) -> Identity:
    """Moves the company's sites, and the decisions made on them, to a new identity, which it returns."""
    other = add_identity(connection, identity.company_in, identity.company_name)
    made_on_sites = decisions.c.company_id == identity.id, ~decisions.c.record_id.startswith(ROW_PREFIX)
    connection.execute(update(decisions).where(*made_on_sites).values(company_id=other.id))
    moved = links.c.company_id == identity.id, links.c.key.in_(identity.sites)
    connection.execute(update(links).where(*moved).values(company_id=other.id))
    return other


def delete_identities(connection: Connection, ids: Collection[int], sites: Collection[str]) -> None:
    """Deletes these identities, and from any other the links to these sites and the decisions made on them."""
    connection.execute(delete(companies).where(companies.c.id.in_(ids)))
    connection.execute(delete(links).where(links.c.key.in_(sites)))
    for table in (decisions, file_edits):
        connection.execute(delete(table).where(table.c.record_id.in_(sites)))
