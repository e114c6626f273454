"""Lays out the sheet of companies: the order of its columns, those that are folded away, and the colours of cells.

The workbook and the report's download both follow it.

The user's columns are copied from their input list, and ours show the record. A folded column is hidden in a group that
a click opens. A place is a column's index. A doubt is a reason to check a field. `first` is the table's first row.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from ...enrichment.comparison import are_comparable
from ...enrichment.doubts import SURE, UNCERTAIN, Doubt
from ...languages import titles_of
from ...record import Company
from ...sources.lists.companies import row_roles
from ..columns import FOR_PEOPLE, NESTED, table_headers
from ..results import ExportRow
from ..tables import BESIDE, CLASH_PREFIX, Table, is_found_column

MOST_SHOWN = 18  # of our columns
DIFFERING, UNSURE = "#F8CBAD", "#FFF2CC"  # orange and yellow

# The first of these that a run has are shown. All other columns of ours are folded.
_SHOWN = """
    name company_in phone email url company_address status differs to_check answers status_detail register_state
    register_directors register_staff register_main_trade listing_categories municipality description
    company_name opening_hours industry region
""".split()  # noqa: SIM905
# The other column that shows a field's value, or the best one of its values.
_ALSO_IN = {"phones": "phone", "emails": "email", "company_name": "name", "trade_name": "name"}

T = TypeVar("T")


def workbook_columns(first: ExportRow | None) -> list[str]:
    """Returns a workbook's default columns, without those that this run has no source for, such as the register.

    The branches and the data's attributions are left out too, since they have sheets of their own.
    """
    optional = {"listings": [*NESTED["listings"]], "register": [*NESTED["register"]], "found_by": ["found_by"]}
    parts = first.parts if first and first.parts is not None else ()
    absent = {"branches", "listing_credit"}
    for part, columns in optional.items():
        if part not in parts and not (first and getattr(first.company, part)):
            absent.update(columns)
    if not (first and are_comparable(tuple(first.cells or ()))):
        absent.add("differs")
    return [name for name in FOR_PEOPLE if name not in absent]


def colour_of(doubt: Doubt) -> str:
    """Returns yellow for an uncertain or missing value, and orange for any other doubt."""
    return UNSURE if doubt.kind in UNCERTAIN else DIFFERING


class Layout:
    """The order of a sheet's columns: `name`, the user's with what was found beside each, and ours from `id` on.

    Columns that the user chose stay in the order that was asked for, and none of them is folded.
    """

    def __init__(self, table: Table, first: ExportRow | None) -> None:
        """Works out each column's place and header in the sheet, and which columns are folded."""
        self.table = table
        own = len(table.own)
        beside = {} if table.is_chosen else _found_beside(table, (first and first.cells) or {})
        in_table = {name: place for place, name in enumerate(table.columns, own)}
        order = [] if table.is_chosen else [in_table["name"]]
        for place, header in enumerate(table.own):
            order += [place, in_table[beside[header]]] if header in beside else [place]
        self._order = list(dict.fromkeys([*order, *in_table.values()]))
        self.own_places = {header: self._order.index(place) for place, header in enumerate(table.own)}
        self.places = {name: self._order.index(place) for name, place in in_table.items()}
        self.fields = {*table.columns, *(field for field in ("phones", "emails") if _ALSO_IN[field] in self.places)}
        self.header = self.arranged(table.header)
        self.folded: set[int] = set()
        if not table.is_chosen:
            self._make_headers_unambiguous(list(beside.values()))
            ranked = [*beside.values(), *table_headers(_SHOWN, first.company.answers if first else ())]
            ranked = [name for name in ranked if name not in _useless_columns(first)]
            shown = [name for name in dict.fromkeys(ranked) if name in self.places][:MOST_SHOWN]
            self.folded = {place for name, place in self.places.items() if name not in shown}

    def arranged(self, row: Sequence[T]) -> list[T]:
        """Reorders a row from the table's order, the user's cells and then ours, into the sheet's order."""
        return [row[place] for place in self._order]

    def shown_doubts(self, doubts: list[Doubt]) -> list[Doubt]:
        """Returns the doubts about the sheet's fields and, if it has `differs`, all those about the user's cells.

        A doubt loses its quotation of the user's cell if that column is left out of the sheet.
        """
        return [
            doubt if self.own_places.keys() >= set(doubt.columns) else doubt._replace(theirs="")
            for doubt in doubts
            if doubt.field in self.fields or (self.table.compares and doubt.columns)
        ]

    def fills(self, company: Company, doubts: list[Doubt]) -> dict[int, str]:
        """Returns the colours of a row's cells by place.

        Of a cell's several doubts, the most important gives its colour.
        """
        is_partial = company.status in ("partial", "pending") and "status" in self.places
        fills = {self.places["status"]: UNSURE} if is_partial else {}
        for doubt in reversed(doubts):
            places = [*map(self.places.get, _doubted_columns(company, doubt)), *map(self.own_places.get, doubt.columns)]
            fills |= {place: colour_of(doubt) for place in places if place is not None}
        return fills

    def _make_headers_unambiguous(self, beside: list[str]) -> None:
        """Renames columns so that the header alone tells ours from the user's when the sheet is read back.

        `beside` names those of our columns that stand among the user's.
        """
        for name in beside:
            if not is_found_column(self.header, place := self.places[name]):
                self.header[place] = titles_of(name, self.table.language)[1]
        for place in self.own_places.values():
            if is_found_column(self.header, place):
                self.header[place] = CLASH_PREFIX + self.header[place]


def _found_beside(table: Table, cells: Mapping[str, str]) -> dict[str, str]:
    """Returns, by the user's header, our column to put right after it for comparison, as `phone` after `Telefon`.

    `cells` is a row of the user's list, which shows what each of its columns holds.
    """
    roles, beside = row_roles(cells), {}
    for column, compared in BESIDE.items():
        headers = [header for header in table.own if any(header in roles.get(role, ()) for role in compared)]
        if headers and column != ("city" if "address" in roles else "company_address"):
            beside[headers[-1]] = column
    # A first column of names has `name` beside it already. If the user's is itself headed `name`, `company_name` must
    # follow it, so that it can be told from ours.
    if table.own and beside.get(table.own[0]) == "company_name" and table.own[0] != "name":
        del beside[table.own[0]]
    return beside


def _useless_columns(first: ExportRow | None) -> set[str]:
    """Returns the columns to fold because they would be empty in this run, or would repeat another."""
    run = first.run if first else None
    useless = set() if run and run.arguments.get("directors", "no") != "no" else {"register_directors"}
    return useless | {"listing_categories"} if run and run.spider == "register" else useless


def _doubted_columns(company: Company, doubt: Doubt) -> list[str]:
    """Returns our columns to colour for a doubt.

    For an uncertain list of phones or e-mails, `phone` or `email` is included only if the list's first value, which
    that column shows, is itself uncertain.
    """
    if doubt.kind in (
        "another_place",
        "ceased",
        "closed",
    ):  # these are about the whole row, and `name` is always in view
        return [doubt.field, "name"]
    field, value = doubt.field, getattr(company, doubt.field, None)
    if field not in _ALSO_IN:
        return [field]
    if isinstance(value, list) and value and doubt.kind in UNCERTAIN:
        doubtful = [entry.value for entry in company.evidence.get(field, ()) if entry.confidence < SURE]
        return [field, _ALSO_IN[field]] if value[0] in doubtful else [field]
    return [field, _ALSO_IN[field]] if value or _ALSO_IN[field] != "name" else [field]
