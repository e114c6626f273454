"""Converts records to and from the JSON in which they are stored, so that a new field needs no new column."""

from dataclasses import fields
from typing import Any

import orjson

from ..items import Wanted
from ..messages import reason_of, restored
from ..record import Branch, Company, Evidence, Listing, RegisterListing

_JOINED = {"aliases", "listings", "register"}  # kept in other tables, and joined at export
_COMPANY_FIELDS = [field.name for field in fields(Company) if field.name not in {*_JOINED, "evidence"}]
_STORED = [*_COMPANY_FIELDS, "reason", "reason_values"]
_LISTING_FIELDS = [field.name for field in fields(Listing)]
_MESSAGE_COLUMNS = ("error", "incomplete", "notice", "problem")


def record_row(company: Company) -> dict[str, Any]:
    """Returns a company's row of the table `records`.

    The JSON is serialised here, because an error inside the transaction would also fail the other sites in it.
    """
    return {
        "id": company.id,
        "status": company.status,
        "company_name": company.company_name and company.company_name.replace("\0", ""),
        "company_in": company.company_in,
        "data": orjson.Fragment(orjson.dumps({name: getattr(company, name) for name in _STORED})),
        "evidence": orjson.Fragment(orjson.dumps(company.evidence)),
    }


def company_from(data: dict[str, Any], evidence: dict[str, Any] | None = None) -> Company:
    """Builds a company from a stored record's `data` and `evidence`. Unknown keys are ignored."""
    company = Company(**{name: data[name] for name in _COMPANY_FIELDS if name in data})
    if code := data.get("reason"):
        company.status_detail = restored(company.status_detail, {"code": code, "values": data.get("reason_values")})
    if company.branches:
        company.branches = [Branch(**branch) for branch in data["branches"]]
    if evidence:
        company.evidence = {name: [Evidence(**entry) for entry in entries] for name, entries in evidence.items()}
    return company


def with_reasons(values: dict[str, Any]) -> dict[str, Any]:
    """Returns the `values` for a table's row, adding a column such as `error_reason` for each message such as `error`.

    The added column holds the message's code and parameters, from which the message can be translated later.
    """
    return values | {f"{name}_reason": reason_of(values[name]) for name in _MESSAGE_COLUMNS if name in values}


def listing_from(data: dict[str, Any]) -> Listing:
    """Builds a directory's or the register's listing from its stored JSON."""
    if "register" in data:
        return RegisterListing(**data)
    return Listing(**{name: data[name] for name in _LISTING_FIELDS if name in data})


def wanted_from(data: dict[str, Any]) -> Wanted:
    """Builds, from its stored JSON, the description of a company whose website is to be searched for."""
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return Wanted(**values)


def has_all_fields(data: dict[str, Any]) -> bool:
    """Returns whether a stored record has all of today's fields, which a record of an earlier release lacks."""
    return all(name in data for name in _COMPANY_FIELDS)
