"""A user's pipeline may return any Scrapy item in a record's place, such as a dict with fields of its own."""

from dataclasses import replace
from typing import Any

from itemadapter import ItemAdapter

from ..record import Company
from .cells import cell_text
from .results import ExportRow


def row_with(row: ExportRow, item: Any) -> tuple[ExportRow, Any]:
    """The row that shows this item, with unknown fields as further columns; and the item as JSON can take it."""
    if isinstance(item, Company):
        return (row if item is row.company else replace(row, company=item)), item
    values = ItemAdapter(item).asdict()
    before = ItemAdapter(row.company).asdict()
    company = Company(row.company.id)
    for name in before.keys() & values.keys():
        # The record's own value where nothing changed, because its entries are objects and the item's are dicts.
        setattr(company, name, getattr(row.company, name) if values[name] == before[name] else values[name])
    added = {name: cell_text(value) for name, value in values.items() if name not in before}
    return replace(row, company=company, cells=(row.cells or {}) | added), values
