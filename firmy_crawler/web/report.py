"""Writes one HTML file that shows a run's coverage, its records and their evidence, and needs no network."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from datetime import date
from hashlib import sha256
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment

from ..export.columns import FOUND_FIELDS, cell_text
from ..export.results import Exported
from ..export.staging import staged
from ..record import Company

RECORDS_A_BLOCK = 250  # the browser unpacks a block's details only when one of its records is opened
# The fields that the table holds. The rest is in the details.
LISTED = ["id", "status", "company_name", "trade_name", "company_in", "company_address", "city", "phones", "emails"]
# Other fields are labelled with their names.
LABELS = {
    "company_name": "Legal name",
    "company_in": "IČO",
    "vat_id": "DIČ",
    "company_address": "Seat",
    "addresses": "Other addresses",
    "emails": "E-mails",
    "linkedin": "LinkedIn",
    "youtube": "YouTube",
    "org_type": "Organisation type",
}


def write_report(companies: Iterable[Company], path: Path, title: str) -> Exported:
    totals = Exported(files=[str(path)])
    with staged(path) as file:
        blocks, remaining = [], iter(companies)
        while block := list(islice(remaining, RECORDS_A_BLOCK)):
            for company in block:
                totals.count(company)
            blocks.append((_json([_listed(company) for company in block]), _packed(block)))
        labels = {name: LABELS.get(name, name.replace("_", " ").capitalize()) for name in FOUND_FIELDS}
        script = _template("report.js")
        page = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(_template("report.html"))
        parts = page.generate(
            title=title,
            today=date.today(),
            totals=totals,
            labels=labels,
            blocks=blocks,
            settings=_json({"listed": LISTED, "labels": labels, "blockSize": RECORDS_A_BLOCK}),
            style=_template("report.css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        file.writelines(part.encode(errors="replace") for part in parts)
    return totals


def _listed(company: Company) -> list[Any]:
    """The table's cells, the register's flags, and a character a field that says whether it is filled."""
    filled = "".join(["1" if getattr(company, name) else "0" for name in FOUND_FIELDS])
    return [*(cell_text(getattr(company, name)) for name in LISTED), company.register.get("flags", []), filled]


def _packed(block: list[Company]) -> str:
    return b64encode(gzip.compress(orjson.dumps(block), compresslevel=3, mtime=0)).decode()


def _json(value: object) -> str:
    """With no `<`, so that no text can close the script element that holds it."""
    return orjson.dumps(value).decode().replace("<", "\\u003c")


def _template(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")
