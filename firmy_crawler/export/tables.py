"""Lays out a table of records, and tells our columns from the user's when such a table is given back.

The user's own columns are copied from their input list, and `cells` is one row of that list by header. Our columns show
the record. A place is a column's index.
"""

from collections.abc import Mapping, Sequence

from ..enrichment.doubts import Doubt, differs
from ..errors import FirmyError
from ..languages import LANGUAGES, field_names, titles_of
from ..record import Company
from ..sources.lists.companies import IDENTIFYING, row_roles, users_cells
from ..sources.lists.headers import BARE_LIST, Role, header_key, label_roles
from .cells import one_line, without_controls, writer_of
from .columns import COLUMNS, FIXED_COLUMNS, getter_of, name_of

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

    def __init__(self, own: list[str], headers: Mapping[str, str], language: str, *, chosen: bool) -> None:
        """Builds the header from the user's headers, `own`, and from `headers`, which has ours by column name.

        `chosen` means that the user picked our columns, as with `--columns`.
        """
        self.own = [] if chosen and own == [BARE_LIST] else own
        self.columns, self.language, self.is_chosen = list(headers), language, chosen
        self.header = _table_header(self.own, headers, language, chosen)
        self._writers = [(getter_of(name) or _no_value, writer_of(name, language)) for name in headers]
        self._differs_at = self.columns.index("differs") if "differs" in headers else None
        self._name_at = self.columns.index("name") if "name" in headers else None

    @property
    def compares(self) -> bool:
        """Whether the table has the column `differs`, for which each row must be compared with its record."""
        return self._differs_at is not None

    def own_cells(self, cells: Mapping[str, str] | None) -> list[str]:
        """Returns the texts of the user's columns, without control characters."""
        texts = [cells.get(name, "") for name in self.own] if cells else [""] * len(self.own)
        return texts if "".join(texts).isprintable() else list(map(without_controls, texts))

    def record_cells(self, company: Company, doubts: list[Doubt], cells: Mapping[str, str] | None) -> list[str]:
        """Returns the texts of our columns, each on one line. `doubts` fill `differs`, and `cells` may give `name`."""
        texts = [write(value) if (value := get(company)) or value == 0 else "" for get, write in self._writers]
        if cells and self._name_at is not None:
            texts[self._name_at] = name_of(company, cells)
        if doubts and self._differs_at is not None:
            texts[self._differs_at] = self._writers[self._differs_at][1](differs(doubts))
        return texts if "".join(texts).isprintable() else list(map(one_line, texts))


def shared_headers(cells: Mapping[str, str] | None, asked: str | None) -> list[str]:
    """Returns the user's headers to copy into an output: those that identify the company, and those in `asked`.

    `asked` is what `--own-columns` takes: headers separated by commas, or `all`. Raises for an unknown header.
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
    """Returns the names of our columns by their places, in a header of either language, or nothing if it has no `id`.

    Ours begin with `id`. A column before it is the user's, even if it has the name of one of ours, unless our workbook
    layout put it there or the columns have plainly been rearranged.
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
    # Of two columns that go by one name, ours is the one whose header is most like ours, and else the one after `id`.
    ranked = sorted([*range(start, len(keys)), *before], key=lambda at: _header_rank(header[at], found[at] or ""))
    places = {found[place]: place for place in reversed(ranked)}
    if not has_name and places.get("name", 0) > start + 1:
        del places["name"]  # the user has added it to a table from before there was ours
    return {place: name for name, place in places.items() if name}


def is_found_column(header: Sequence[str], place: int, has_name: bool = True) -> bool:
    """Returns whether the column at `place`, before `id`, is one of ours that a workbook sets among the user's.

    Those are `name` and the columns of `BESIDE`. `has_name` is False for a table that has no `name` of ours, as from an
    earlier release. An unclear column counts as the user's, because one that is taken for ours is dropped when the
    table is used as the next input list.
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
    """Returns the user's original headers by their places. In a table that we did not write, that is all of them."""
    ours = our_columns(header)
    if len(ours) < _FEWEST_COLUMNS or _ONLY_OURS.isdisjoint(ours.values()):
        return dict(enumerate(header))
    own = {place: title for place, title in enumerate(header) if place not in ours}
    bare = {place: title.removeprefix(CLASH_PREFIX) for place, title in own.items()}
    return {place: name if name in COLUMNS and name not in own.values() else own[place] for place, name in bare.items()}


def _table_header(own: list[str], headers: Mapping[str, str], language: str, chosen: bool) -> list[str]:
    """Returns the user's headers and then ours, with no name twice.

    On a clash ours is renamed, unless scripts rely on it: in English they do on the fixed columns and on `chosen` ones.
    Then the user's gets a prefix.
    """
    taken = set(map(header_key, own))

    def title_of(name: str) -> str:
        plain, marked = titles_of(name, language)
        if language == "en":
            return marked if plain in own and not (chosen or name in FIXED_COLUMNS) else plain
        return marked if header_key(plain) in taken else plain

    header = [title_of(name) if title == name else title for name, title in headers.items()]
    for position, name in enumerate(map(without_controls, own)):
        while name in header:
            name = f"{CLASH_PREFIX}{name}"
        header.insert(position, name)
    return header


def _header_rank(title: str, name: str) -> int:
    """Returns how surely the header `title` is our column `name`, from 0 for the surest to 3.

    The order is: the header that ours takes on a clash with the user's, the English name, the Czech header, any other.
    """
    if any(title == titles_of(name, language)[1] for language in LANGUAGES):
        return 0
    return 1 if title == name else 2 if title == titles_of(name, "cs")[0] else 3


def _no_value(company: Company) -> None:
    # The getter of a column that cannot be read from the record alone.
    return None
