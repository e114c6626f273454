"""Lays out tables of records and of changes, and tells our columns from the user's when an exported table is imported.

The user's own columns are copied from their input list, and `cells` is one row of that list by header. "Our" columns
show the record, and normally start with `id`. A place is a column's index.
"""

from collections.abc import Sequence

from ..enrichment.doubts import Doubt, differs
from ..errors import FirmyError
from ..languages import LANGUAGES, field_names, titles_of, words_in
from ..sources.lists.companies import IDENTIFYING, row_roles, users_cells
from ..sources.lists.headers import BARE_LIST, Role, header_key, label_roles
from .cells import one_line, without_controls, writer_of
from .columns import COLUMNS, FIXED_COLUMNS, Choice, getter_of, name_of, table_headers
from .results import Cells, Change, ExportRow

CLASH_PREFIX = "input_"
# A table with `id` and one of these, among several more of our columns, is one that we wrote.
_ONLY_OURS = {"crawled_at", "status_detail", "to_check", "differs"}
_FEWEST_COLUMNS = 4
# The columns that a workbook puts among the user's, each with the roles of the user's column that it may follow.
BESIDE: dict[str, tuple[Role, ...]] = {
    "company_name": ("name",),
    "company_in": ("company_in",),
    "phone": ("phone",),
    "email": ("email",),
    "url": ("website",),
    "company_address": ("address", "house_number", "postcode", "town"),
    "city": ("town",),
}
_NAME_AND_BESIDE = {"name", *BESIDE}
# A table with all of these has `name` too. Workbooks of earlier releases have no `country`.
_WITH_NAME = {"country", "crawled_at", "to_check"}


class Table:
    """The header and cell texts of a table that has the user's own columns, and then the record's."""

    def __init__(
        self, first: ExportRow | None, language: str, choice: Choice | None, own_columns: str | None, default: list[str]
    ) -> None:
        """Builds the header for a table with this `first` row, which is None if the table is empty.

        Our columns are the user's `choice`, or else the `default` ones. `own_columns` is the text of `--own-columns`.
        """
        headers = table_headers(choice or default, first.company.answers if first else ())
        own = shared_headers(first.cells if first else None, own_columns or (None if choice else "all"))
        self.own = [] if choice and own == [BARE_LIST] else own
        self.columns, self.language, self.is_chosen = list(headers), language, bool(choice)
        self.compares = "differs" in headers  # that column compares the user's cells with the record
        titles = [self._title(name) if title == name else title for name, title in headers.items()]
        self.header = [*_unique_headers(self.own, titles), *titles]
        self._writers = [(getter_of(name), writer_of(name, language)) for name in headers]
        self._name_at = self.columns.index("name") if "name" in headers else None

    def own_cells(self, row: ExportRow) -> list[str]:
        """Returns the texts of the user's columns, without control characters."""
        texts = [row.cells.get(name, "") for name in self.own] if row.cells else [""] * len(self.own)
        return texts if "".join(texts).isprintable() else list(map(without_controls, texts))

    def record_cells(self, row: ExportRow, doubts: list[Doubt]) -> list[str]:
        """Returns the texts of our columns for a row, where `differs` lists the fields that `doubts` contradict."""
        company = row.shown
        texts = [write(value) if (value := get(company)) or value == 0 else "" for get, write in self._writers]
        if row.cells and self._name_at is not None:
            texts[self._name_at] = name_of(company, row.cells)
        if doubts and self.compares:
            texts[self.columns.index("differs")] = writer_of("differs", self.language)(differs(doubts))
        return texts if "".join(texts).isprintable() else list(map(one_line, texts))

    def _title(self, column: str) -> str:
        """Returns the header of one of our columns, in a form such as `found_phone` if the user has the same header.

        In English, scripts rely on the headers of the fixed and the chosen columns, so those are never changed.
        """
        plain, marked = titles_of(column, self.language)
        if self.language == "en":
            return marked if plain in self.own and not (self.is_chosen or column in FIXED_COLUMNS) else plain
        return marked if header_key(plain) in map(header_key, self.own) else plain


class ChangeTable:
    """The header and cell texts of a table of changes between two runs, which ends with the user's own columns."""

    def __init__(self, own: Sequence[str], language: str) -> None:
        """Builds the header in a language. `own` has the user's headers, which get a prefix if they clash with ours."""
        self.own = [] if list(own) == [BARE_LIST] else own  # a bare list of sites would only repeat the ids
        self._language = language
        titles = [words_in(language)["changes"][name] for name in Change._fields]
        self.header = [*titles, *_unique_headers(self.own, titles)]

    def row(self, change: Change, cells: Cells) -> list[str]:
        """Returns the texts of one line: the change in the table's language, and then the user's cells."""
        language, words = self._language, words_in(self._language)
        if language != "en":  # English tables keep the codes
            old, new, write = change.old, change.new, writer_of(change.field, language)
            if change.field == "opening_hours":
                for english, day in zip(words_in("en")["days"], words["days"], strict=True):
                    old, new = old.replace(english, day), new.replace(english, day)
            kind, field = words["values"]["change"][change.change], titles_of(change.field, language)[0]
            change = Change(kind, change.id, change.name, field, write(old), write(new))
        return [*map(one_line, change), *(without_controls((cells or {}).get(title, "")) for title in self.own)]


def shared_headers(cells: Cells, asked: str | None) -> list[str]:
    """Returns the user's headers to copy into an output: those that identify the company, and those in `asked`.

    `asked` is the text of `--own-columns`: headers separated by commas, or `all`. Raises for an unknown header.
    """
    headers, asked = list(users_cells(cells)), (asked or "").strip()
    if not cells or asked.lower() == "all":
        return headers
    roles = row_roles(cells)
    shared = {header for role in IDENTIFYING for header in roles.get(role, ())}
    pieces = asked.split(",")
    while pieces:
        # A header may itself hold commas, so the longest run of pieces that is a header is taken.
        runs = ((count, header_named(",".join(pieces[:count]), headers)) for count in range(len(pieces), 0, -1))
        count, header = next((run for run in runs if run[1]), (1, None))
        if header:
            shared.add(header)
        elif pieces[0].strip():
            raise FirmyError(f"Your list has no column “{pieces[0].strip()}”. Its columns are: {', '.join(headers)}.")
        del pieces[:count]
    return [header for header in headers if header in shared]


def header_named(name: str, headers: Sequence[str]) -> str | None:
    """Returns the user's header that `name` means, whatever its case, diacritics and punctuation, or None."""
    if name.strip() in headers:
        return name.strip()
    for key in filter(None, (header_key(name), header_key(name.strip().removeprefix(CLASH_PREFIX)))):
        if len(found := [header for header in headers if header_key(header) == key]) > 1:
            raise FirmyError(f"“{name}” may mean the columns “{'” and “'.join(found)}”. Write one of them exactly.")
        if found:
            return found[0]
    return None


def our_columns(header: Sequence[str]) -> dict[int, str]:
    """Returns the names of our columns by index, in a Czech or English header. With no `id` column, it is empty.

    A column before `id` counts as the user's even if it is named like ours, unless the workbook's layout put it there
    or the user has clearly rearranged the columns.
    """
    keys = list(map(header_key, header))
    found = [name if name in COLUMNS else None for name in map(field_names().get, keys)]
    if "id" not in found:
        return {}
    start = len(found) - 1 - found[::-1].index("id")
    if _ONLY_OURS.intersection(found[:start]) - set(found[start:]):
        start = 0
    has_name = _WITH_NAME.issubset(found[start:])
    before = [at for at in range(start) if is_found_column(header, at, has_name)]
    # If two headers mean the same column, the best ranked is ours. A tie goes to the header after `id`.
    ranked = sorted([*range(start, len(keys)), *before], key=lambda at: _header_rank(header[at], found[at] or ""))
    places = {found[place]: place for place in reversed(ranked)}
    if not has_name and places.get("name", 0) > start + 1:
        del places["name"]  # older releases wrote no `name`, so the user has added this column
    return {place: name for name, place in places.items() if name}


def is_found_column(header: Sequence[str], place: int, has_name: bool = True) -> bool:
    """Returns whether the column at index `place`, before `id`, is ours although it stands among the user's columns.

    A workbook puts `name` first, and values such as `phone` next to the user's for comparison. `has_name` is False for
    a table of an earlier release, which had no `name`. An unclear column counts as the user's, because our columns are
    dropped when the table becomes the next input list.
    """
    title, name = header[place], field_names().get(header_key(header[place]), "")
    if name not in _NAME_AND_BESIDE:
        return False
    if any(title == titles_of(name, language)[1] for language in LANGUAGES):
        return True
    if name == "name":
        is_plain = any(title == titles_of(name, language)[0] for language in LANGUAGES)
        return has_name and is_plain and place == 0 and list(header[1:2]) != ["company_name"]
    if not has_name or title != name:
        return False
    return name in FIXED_COLUMNS or (place > 1 and not label_roles([header[place - 1]]).isdisjoint(BESIDE[name]))


def users_columns(header: Sequence[str]) -> dict[int, str]:
    """Returns the user's columns in a header, as their original titles by index. In a foreign table, that is all."""
    ours = our_columns(header)
    if len(ours) < _FEWEST_COLUMNS or _ONLY_OURS.isdisjoint(ours.values()):
        return dict(enumerate(header))
    own = {place: title for place, title in enumerate(header) if place not in ours}
    bare = {place: title.removeprefix(CLASH_PREFIX) for place, title in own.items()}
    return {place: name if name in COLUMNS and name not in own.values() else own[place] for place, name in bare.items()}


def _unique_headers(own: Sequence[str], ours: list[str]) -> list[str]:
    """Returns the user's `own` headers, with `input_` before each that repeats an earlier header or one of `ours`."""
    unique: list[str] = []
    for title in map(without_controls, own):
        while title in ours or title in unique:
            title = CLASH_PREFIX + title
        unique.append(title)
    return unique


def _header_rank(title: str, name: str) -> int:
    """Ranks how surely the header `title` means our column `name`, and not a column of the user's. Lower is surer.

    It is 0 for a form such as `found_phone`, 1 for the English name, 2 for the Czech title, and 3 for any other.
    """
    if any(title == titles_of(name, language)[1] for language in LANGUAGES):
        return 0
    return 1 if title == name else 2 if title == titles_of(name, "cs")[0] else 3
