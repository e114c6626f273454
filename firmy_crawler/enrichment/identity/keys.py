"""The keys by which a user's row is known from one list to the next, and whether two records are one company."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ...extraction.candidates.names.comparing import core_words, form_letters
from ...sources.lists.companies import LONGEST_CELL, ico_in, row_roles
from ...store.identities import ICO_KEY, NAME_KEY, Identity
from ...text import compact, squeeze
from ..comparison import read_row
from ..likeness import names_agree, place_of


class RowKeys(NamedTuple):
    company_in: str | None  # from the row's own IČO column. A parent's IČO in another column is no key.
    names: tuple[str, ...]  # the most exact one first

    @property
    def all(self) -> list[str]:
        """The keys under which the row may have been linked."""
        return [ICO_KEY + self.company_in, *self.names] if self.company_in else list(self.names)

    @property
    def exact(self) -> list[str]:
        """The keys under which the row is linked now."""
        return [key for key in self.all if key not in self.names[1:]]


def row_keys(cells: Mapping[str, str]) -> RowKeys:
    row = read_row(cells)
    if not row.name or not compact(row.name):
        return RowKeys(row.company_in, ())
    town, form = compact(row.town or ""), form_letters(row.name)
    name = f"{NAME_KEY}{_plain(row.name)}:{town}"
    # No two companies have the same name, but two sole traders in one town may. Their streets tell them apart.
    street = [f"{name}:{compact(place_of(row.address).street or '')}"] if row.address and not form else []
    as_typed = f"{NAME_KEY}{compact(row.name)}:{town}"  # which stores of revision 0004 were keyed by
    return RowKeys(row.company_in, tuple(dict.fromkeys([*street, name, as_typed])))


class RowFilter:
    """Tells from a row's IČO and name alone, which is several times quicker than `row_keys`, if it may have a key."""

    def __init__(self, identities: Collection[Identity]) -> None:
        def linked(prefix: str, some: Iterable[Identity]) -> set[str]:
            return {key.split(":")[1] for one in some for key in one.links if key.startswith(prefix)}

        self._icos, self._names = linked(ICO_KEY, identities), linked(NAME_KEY, identities)
        self._names_without_ico = linked(NAME_KEY, (one for one in identities if not one.true_ico))

    def may_match(self, cells: Mapping[str, str]) -> bool:
        roles = row_roles(cells)
        icos = {ico_in(cells.get(header, "")) for header in roles.get("company_in", ())}
        if not self._icos.isdisjoint(icos):
            return True
        # A row with an unknown IČO can only be a company that has none yet.
        known = self._names_without_ico if any(icos) else self._names
        names = (squeeze(cells.get(header, "")[:LONGEST_CELL]) for header in roles.get("name", ()))
        return bool(known) and any(compact(name) in known or _plain(name) in known for name in names)


def _plain(name: str) -> str:
    """Returns the name in a form that ignores case, punctuation, titles and the spelling of the legal form."""
    return core_words(name) + form_letters(name)


def is_same_company(icos: tuple[str | None, str | None], names: tuple[str | None, str | None]) -> bool | None:
    """Compares two IČOs or, if one is missing, two legal names. Returns None if neither pair can tell."""
    if all(icos):
        return icos[0] == icos[1]
    return names_agree(names[0], names[1]) if names[0] and names[1] else None
