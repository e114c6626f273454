"""Finds the companies that share an IČO, a bank account, a contact or an address with a given one."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..store.database import Store
from ..store.search import Shared, shared_values

# How surely each kind of value ties two companies together, when only those two have it.
KINDS = {
    "company_in": ("IČO", 1.0),
    "bank_account": ("bank account", 0.9),
    "email": ("e-mail", 0.8),
    "phone": ("phone", 0.8),
    "address": ("address", 0.5),
}
MASS_ADDRESS = 10  # with this many other companies, it is an office block or a registered-seat service


class Connection(NamedTuple):
    id: str
    name: str
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class RelatedCompanies:
    companies: list[Connection]  # strongest first
    mass_addresses: dict[str, int]  # each with the number of others there


def connections(store: Store, record_id: str) -> RelatedCompanies:
    with store.reading() as connection:
        shared = shared_values(connection, record_id)
    holders: defaultdict[tuple[str, str], dict[str, Shared]] = defaultdict(dict)
    for match in shared:
        if match.kind != "address" or _same_address(match.value, match.other_value):
            holders[match.kind, match.value][match.other_id] = match
    mass = {value: len(ids) for (kind, value), ids in holders.items() if kind == "address" and len(ids) >= MASS_ADDRESS}
    ties = defaultdict(list)
    for (kind, value), others in holders.items():
        label, strength = KINDS[kind]
        # One IČO is one company however many sites it has. A phone that fifty share is their accountant's.
        weight = strength if kind == "company_in" else strength / len(others) ** 0.5
        crowd = f" (as do {len(others) - 1} more)" if len(others) > 1 and kind != "company_in" else ""
        for other in others.values():
            ties[other.other_id, other.other_name].append((weight, f"{label} {value}{crowd}", value in mass))
    companies = []
    for (other_id, name), reasons in ties.items():
        if not all(is_mass for *_, is_mass in reasons):
            reason = "; ".join(text for _, text, _ in sorted(reasons, reverse=True))
            companies.append(Connection(other_id, name or "", sum(weight for weight, *_ in reasons), reason))
    return RelatedCompanies(sorted(companies, key=lambda company: (-company.score, company.id)), mass)


@cache
def _same_address(first: str, second: str) -> bool:
    if first == second:
        return True
    from ..extraction.candidates.addresses.postal import same_address

    return same_address(first, second)
