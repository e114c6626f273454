"""Lays out the sheets "Companies" and "To check", for the workbook and for the report's download.

The user's columns are copied from their input list, and "our" columns show the record. A folded column is hidden in a
group that a click opens. A place is a column's index. A doubt is a reason to check a field, and "To check" has a row
for each. `first` is the table's first row, or None if the table is empty.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from ..enrichment.comparison import are_comparable
from ..enrichment.doubts import SURE, UNCERTAIN, Doubt
from ..languages import titles_of, words_in
from ..record import Company
from ..sources.lists.companies import row_roles
from .cells import cell_text, one_line, writer_of
from .columns import FOR_PEOPLE, NESTED, ORDERS, Choice, column_value, name_of, table_headers
from .results import ExportRow
from .tables import BESIDE, CLASH_PREFIX, Table, is_found_column

MOST_SHOWN = 18  # of our columns
DIFFERING, UNSURE, CHANGED = "#F8CBAD", "#FFF2CC", "#C6E0B4"  # orange, yellow and green
CHECK_HEADER = ["id", "company", "field", "why", "value", "against", "confirmed", "sentence", "page", "confidence"]

# The other column that shows a field's value, or the best one of its values.
_ALSO_IN = {"phones": "phone", "emails": "email", "company_name": "name", "trade_name": "name"}
_CHANGES_WITH = {"company_address": ["street", "postcode", "city"], "id": ["url"]}
_ABOUT_THE_WHOLE_ROW = ("another_place", "ceased", "closed")  # kinds of doubt

T = TypeVar("T")


class Layout(Table):
    """A table in a workbook's order: `name`, the user's columns with what was found beside each, and ours from `id` on.

    Columns that the user chose stay in the order that was asked for, and none of them is folded.
    """

    def __init__(
        self, first: ExportRow | None, language: str, choice: Choice | None = None, own_columns: str | None = None
    ) -> None:
        """Works out each column's index and header, and which columns are folded.

        `choice` has the columns of `--columns`, or is None for the default ones. `own_columns` is the text of
        `--own-columns`.
        """
        super().__init__(first, language, choice, own_columns, _default_columns(first))
        beside = {} if choice else _comparison_columns(self.own, (first and first.cells) or {})
        in_table = {name: place for place, name in enumerate(self.columns, len(self.own))}
        order = [] if choice else [in_table["name"]]
        for place, header in enumerate(self.own):
            order += [place, in_table[beside[header]]] if header in beside else [place]
        self._order = list(dict.fromkeys([*order, *in_table.values()]))
        self.own_places = {header: self._order.index(place) for place, header in enumerate(self.own)}
        self.places = {name: self._order.index(place) for name, place in in_table.items()}
        self.fields = {*self.columns, *(field for field in ("phones", "emails") if _ALSO_IN[field] in self.places)}
        self.header = self.arranged(self.header)
        self.folded: set[int] = set()
        if not choice:
            self._make_headers_unambiguous(list(beside.values()))
            useful = dict.fromkeys([*beside.values(), *_useful_columns(first)])
            shown = [name for name in useful if name in self.places][:MOST_SHOWN]
            self.folded = {place for name, place in self.places.items() if name not in shown}

    def arranged(self, cells: Sequence[T]) -> list[T]:
        """Reorders a row's cells, which are the user's and then ours, into the sheet's order."""
        return [cells[place] for place in self._order]

    def fills(self, row: ExportRow, doubts: list[Doubt]) -> dict[int, str]:
        """Returns the background colours of a row's cells by index: green if changed, yellow or orange if doubted."""
        company = row.shown
        is_partial = company.status in ("partial", "pending") and "status" in self.places
        fills = {self.places["status"]: UNSURE} if is_partial else {}
        for doubt in reversed(self._shown_doubts(doubts)):
            places = [*map(self.places.get, _doubted_columns(company, doubt)), *map(self.own_places.get, doubt.columns)]
            fills |= {place: colour_of(doubt) for place in places if place is not None}
        return fills | {self.places[column]: CHANGED for column in _changed_columns(row) if column in self.places}

    def rows_to_check(self, row: ExportRow, doubts: list[Doubt]) -> Iterator[tuple[Doubt, list[str | float]]]:
        """Yields each of the row's doubts with its line for the sheet "To check", in the order of `CHECK_HEADER`.

        If a field is both contradicted by another source and uncertain, only the contradiction is yielded.
        """
        company, doubts, language = row.shown, self._shown_doubts(doubts), self.language
        contradicted = {doubt.field for doubt in doubts if doubt.kind not in UNCERTAIN}
        for doubt in doubts:
            field, evidence = doubt.field, doubt.evidence
            if doubt.kind in UNCERTAIN and field in contradicted:
                continue
            value, why = column_value(company, field), words_in(language)["values"]["doubt"][doubt.kind]
            uncertain = _uncertain_values(company, field)
            if doubt.kind == "unsure" and isinstance(value, list) and len(value) > 1 and uncertain:
                why += f": {cell_text(uncertain)}"
            # The user's cell must not be quoted if its column is left out of the sheet.
            is_quoted = doubt.kind != "closed" and self.own_places.keys() >= set(doubt.columns)
            texts = [company.id, name_of(company, row.cells), titles_of(field, language)[0], why]
            texts += [writer_of(field, language)(value), doubt.theirs if is_quoted else "", ""]
            texts += [evidence.sentence or evidence.text, evidence.page] if evidence else ["", ""]
            yield doubt, [*map(one_line, texts), round(evidence.confidence, 2) if evidence else ""]

    def _shown_doubts(self, doubts: list[Doubt]) -> list[Doubt]:
        """Returns the doubts that concern the sheet's fields or, if it has the column `differs`, the user's cells."""
        return [doubt for doubt in doubts if doubt.field in self.fields or (self.compares and doubt.columns)]

    def _make_headers_unambiguous(self, beside: list[str]) -> None:
        """Renames each header by which an import would mistake our column for the user's, or the reverse.

        `beside` names our columns that are placed between the user's.
        """
        for name in beside:
            if not is_found_column(self.header, place := self.places[name]):
                self.header[place] = titles_of(name, self.language)[1]
        for place in self.own_places.values():
            if is_found_column(self.header, place):
                self.header[place] = CLASH_PREFIX + self.header[place]


def colour_of(doubt: Doubt) -> str:
    """Returns yellow for an uncertain or missing value, and orange for any other doubt."""
    return UNSURE if doubt.kind in UNCERTAIN else DIFFERING


def _default_columns(first: ExportRow | None) -> list[str]:
    """Returns a workbook's default columns, without those that this run has no source for, such as the register."""
    absent = {"branches", "listing_credit"}  # branches and credits have sheets of their own
    for part in ("listings", "register", "found_by"):
        if not (first and (part in first.parts or getattr(first.company, part))):
            absent.update(NESTED.get(part, [part]))
    if not (first and are_comparable(tuple(first.cells or ()))):
        absent.add("differs")
    return [name for name in FOR_PEOPLE if name not in absent]


def _useful_columns(first: ExportRow | None) -> list[str]:
    """Returns the columns to leave unfolded, the most useful first, except those empty or redundant in this run."""
    run, shown = first and first.run, list(table_headers(ORDERS["shown"], first.company.answers if first else ()))
    if not run or run.arguments.get("directors", "no") == "no":
        shown.remove("register_directors")
    if run and run.spider == "register":
        shown.remove("listing_categories")
    return shown


def _comparison_columns(headers: list[str], cells: Mapping[str, str]) -> dict[str, str]:
    """Maps each of the user's `headers` to our column that follows it for comparison, as `phone` follows `Telefon`.

    `cells` is a row of the user's list, by which each column's kind is recognised. Headers with no counterpart are left
    out.
    """
    roles, beside = row_roles(cells), {}
    for column, compared in BESIDE.items():
        matching = [header for header in headers if any(header in roles.get(role, ()) for role in compared)]
        if matching and column != ("city" if "address" in roles else "company_address"):
            beside[matching[-1]] = column
    # The sheet starts with our `name`, so a first column of names needs no counterpart. One that is itself headed
    # `name` keeps `company_name` after it, by which an import knows that it is the user's.
    if headers and beside.get(headers[0]) == "company_name" and headers[0] != "name":
        del beside[headers[0]]
    return beside


def _doubted_columns(company: Company, doubt: Doubt) -> list[str]:
    """Returns our columns to colour for a doubt: its field's, and any other that shows the doubted value."""
    if doubt.kind in _ABOUT_THE_WHOLE_ROW:
        return [doubt.field, "name"]  # the column `name` is frozen, and so always in view
    field, value = doubt.field, getattr(company, doubt.field, None)
    if isinstance(value, list) and value and doubt.kind in UNCERTAIN:
        is_also_shown = value[0] in _uncertain_values(company, field)
    else:
        is_also_shown = bool(value) or _ALSO_IN.get(field) != "name"
    return [field, _ALSO_IN[field]] if is_also_shown and field in _ALSO_IN else [field]


def _uncertain_values(company: Company, field: str) -> list[str]:
    """Returns those of the field's values whose evidence has a low confidence."""
    return [entry.value for entry in company.evidence.get(field, ()) if entry.confidence < SURE]


def _changed_columns(row: ExportRow) -> Iterator[str]:
    """Yields our columns whose values have changed since the previous run, unless the user has decided on them."""
    for change in row.news.changes if row.news else ():
        if change.field not in (row.decided or ()):
            yield from [change.field, *_CHANGES_WITH.get(change.field, ())]
            if change.field in ("phones", "emails") and change.old.split(";")[0] != change.new.split(";")[0]:
                yield _ALSO_IN[change.field]
