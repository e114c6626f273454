"""Notes on a row of the user's list which of its contacts the site prints anywhere, so that they do not differ.

A record leaves out the staff's contacts, and the store must not hold them, not even hashed: there are so few phone
numbers that a hash can be reversed by trying them all. So a site's rows are compared while its pages are in memory,
and only the outcome is stored, such as the word `phone`.
"""

from dataclasses import dataclass
from typing import Self

from ..extraction.candidates.addresses.postal import same_address
from ..items import Site
from ..sources.lists.companies import PRINTED_NOTE
from .comparison import are_comparable, read_row


@dataclass(frozen=True, slots=True, repr=False)
class PrintedValues:
    """All the phones, e-mails and addresses on a site's pages, whoever they belong to."""

    phones: set[str]
    emails: set[str]
    addresses: set[str]

    @classmethod
    def of(cls, site: Site) -> Self:
        def values(field: str) -> set[str]:
            return {str(candidate.value) for candidate in site.candidates if candidate.field == field}

        return cls(values("phones"), values("emails"), values("addresses"))

    def note_row(self, cells: dict[str, str]) -> dict[str, str]:
        """Returns the row with its note, which replaces that of an earlier visit."""
        cells = {header: cell for header, cell in cells.items() if header != PRINTED_NOTE}
        if not are_comparable(tuple(cells)):
            return cells
        row = read_row(cells)
        is_printed = {
            "phone": not self.phones.isdisjoint(row.phones),
            "email": not self.emails.isdisjoint(row.emails),
            # A town alone does not count, since most sites print the address of some authority in Prague.
            "address": row.address and any(same_address(row.address, address) for address in self.addresses),
        }
        note = " ".join(role for role, printed in is_printed.items() if printed)
        return cells | {PRINTED_NOTE: note} if note else cells
