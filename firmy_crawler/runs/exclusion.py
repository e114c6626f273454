"""`-a exclude=FILE`: leaves out of a run the companies of another list, such as the user's customers.

A lead is a company to crawl: a row of the user's list or an entry of a directory. An IČO is a company's Czech
registration number, and ARES is the state's register of companies.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ..domains import site_id
from ..enrichment.comparison import place_of, read_row, row_place, same_town
from ..errors import FirmyError
from ..export.joining import RunExport
from ..export.tables import our_columns, users_columns
from ..extraction.candidates.addresses.postal import Address
from ..extraction.candidates.names.legal import core_words, form_letters
from ..items import Lead
from ..messages import Message, message_of
from ..sources.lists.companies import company_mail_domains
from ..sources.lists.leads import list_file, read_leads
from ..sources.lists.websites import is_platform
from ..store.database import Store
from ..store.leads import count_excluded, exclude_records, excluded_lead
from ..store.runs import Run

ROWS_PER_STEP = 1000

_IDENTIFYING = ("url", "company_in", "company_name", "company_address")


class _ListedName(NamedTuple):
    """What tells a company of the list from another with the same name."""

    legal_form: str
    company_in: str | None
    place: Address | None


class Exclusion:
    """The IČOs, sites and names of the companies to leave out."""

    def __init__(self, file: str) -> None:
        """Reads the list of companies to leave out. Raises if the file is missing or is no such list."""
        if not list_file(file):
            raise FirmyError(Message("list.no_exclusion_file", file=file))
        self._icos: set[str] = set()
        self._sites: set[str] = set()
        self._names: defaultdict[str, list[_ListedName]] = defaultdict(list)
        for lead in _read_exclusions(file):
            address = lead.website or next(iter(company_mail_domains(lead.row or {})), "")
            row, site = read_row(lead.row or {}), site_id(address)
            if row.company_in:
                self._icos.add(row.company_in)
            if site and ("/" in site or not is_platform(site)):
                self._sites.add(site)
            if row.name and (key := core_words(row.name)):
                self._names[key].append(_ListedName(form_letters(row.name), row.company_in, row_place(row)))

    def mask_if_excluded(self, lead: Lead) -> Lead:
        """Returns the lead unchanged, or, if its company is on the list, an empty lead that holds only the reason."""
        row, listing = read_row(lead.row or {}), lead.listing
        ico = row.company_in or (listing and listing.company_in) or None
        # A name with no legal form is matched only after the crawl, which may show that it is another company's.
        names = [name for name in (row.name, listing and listing.name) if name and form_letters(name)]
        places = [row_place(row), place_of(listing.address) if listing and listing.address else None]
        reason = self._match([ico], [site_id(lead.website or "")], names, places)
        return excluded_lead(reason) if reason else lead

    def exclude_crawled(self, store: Store, run: Run) -> Iterator[bool]:
        """Marks as excluded the run's records whose IČO, site or name, as the crawl or ARES gave it, is on the list.

        This generator yields True after every ROWS_PER_STEP rows, so that the caller can stop it.
        """
        reasons = {}
        for number, result in enumerate(RunExport(store, run).results()):
            if number % ROWS_PER_STEP == 0:
                yield True
            company, row = result.shown, read_row(result.cells or {})
            listings, register = company.listings, company.register
            names = [company.company_name, company.trade_name, register.get("name"), row.name]
            addresses = [company.company_address, *company.addresses, register.get("seat")]
            if reason := self._match(
                [company.company_in, register.get("company_in"), row.company_in],
                [company.id, *company.aliases],
                [*names, *(listing.name for listing in listings)],
                [row_place(row), *map(place_of, filter(None, [*addresses, *(one.address for one in listings)]))],
            ):
                reasons[company.id] = reason
        exclude_records(store, run.id, reasons)

    def _match(
        self,
        icos: Iterable[str | None],
        sites: Iterable[str | None],
        names: Iterable[str | None],
        places: Iterable[Address | None],
    ) -> str | None:
        """Returns "IČO", "site" or "name" for how a company with these details is on the list, or None if it is not."""
        known_icos, known_places = set(filter(None, icos)), list(filter(None, places))
        if not self._icos.isdisjoint(known_icos):
            return "IČO"
        if not self._sites.isdisjoint(sites):
            return "site"
        for name in filter(None, names):
            for listed in self._names.get(core_words(name), ()):
                if not (listed.company_in and known_icos) and _is_same_company(listed, name, known_places):
                    return "name"
        return None


def exclusion_note(store: Store, run: Run, file: str) -> str:
    """Returns the line of a crawl's summary that says how many rows or entries were left out."""
    counts = count_excluded(store, run.id)
    reasons = ", ".join(f"{count:,} by {reason}" for reason, count in counts.most_common())
    return Message("list.left_out", file=file, count=counts.total(), reasons=f" ({reasons})" * bool(counts))


def _is_same_company(listed: _ListedName, name: str, places: list[Address]) -> bool:
    """Returns whether a listed company is the same as one with the matching `name` and the addresses `places`.

    A name with its legal form is unique in the country. If either name lacks the form, the towns must not differ.
    """
    if listed.legal_form and form_letters(name):
        return listed.legal_form == form_letters(name)
    return not listed.place or not places or any(same_town(listed.place, place) for place in places)


def _read_exclusions(file: str) -> Iterator[Lead]:
    """Returns a lead for each row of the file of companies to leave out.

    If the file is a crawl's output, each row gives two leads: one of the user's columns, and one of the added columns.
    """
    is_filled = False

    def own_columns(header: list[str]) -> dict[int, str]:
        """Returns the user's own columns by their position, and notes whether a crawl has added others."""
        nonlocal is_filled
        own = users_columns(header)
        is_filled |= len(own) < len(header)
        return own

    def found_columns(header: list[str]) -> dict[int, str]:
        """Returns the columns that a crawl has added and that identify a company, by their position."""
        return {at: name for at, name in our_columns(header).items() if name in _IDENTIFYING}

    try:
        leads = read_leads(file, None, own_columns)
        return chain(leads, read_leads(file, None, found_columns) if is_filled else ())
    except FirmyError as error:
        cause = message_of(error)
        if cause.code in ("list.no_known_column", "list.two_website_columns"):
            # The error's last sentence suggests arguments that apply only to the list to crawl, so it is dropped.
            text = cause.rpartition(". ")[0] + "."
            raise FirmyError(Message("list.exclusion_columns", cause=text)) from error
        raise FirmyError(Message("list.bad_exclusion", cause=cause)) from error
