"""Whether a site proves to be a wanted company's. A wrong site is far worse than none."""

from collections.abc import Iterable

from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.candidates.names.comparing import bare_name, core_words, form_letters
from ...extraction.candidates.names.legal import legal_form
from ...items import Wanted
from ...record import Company
from ...text import compact, digits, words
from ...vocabulary import folded_set, vocabulary
from ..places.geography.locating import locate

_COMMON_SURNAMES = folded_set(vocabulary("guesses", __package__)["common_surnames"])


def proof(wanted: Wanted, company: Company, printed_icos: Iterable[str] = ()) -> str | None:
    """The words for `found_by`. `printed_icos` are all that the pages show, also those not taken for the operator's."""
    if company.status not in ("ok", "partial"):
        return None
    if wanted.company_in:
        vat_number = digits(company.vat_id or "")
        if stated := company.company_in or (vat_number if len(vat_number) == 8 else None):
            return f"IČO {stated}" if stated == wanted.company_in else None
        # The operator's IČO may be one that was passed over, or stand on the page that could not be read.
        if company.status == "partial" or set(printed_icos) - {wanted.company_in}:
            return None
    printed = company.company_name or ""
    same = [name for name in wanted.names if _same_name(name, printed)]
    if not same:
        return None
    places = list(filter(None, [company.company_address, *company.addresses]))
    if set(wanted.phones) & set(company.phones):
        return "name and phone"
    if wanted.address and any(same_address(wanted.address, place) for place in places):
        return "name and address"
    is_telling = not wanted.has_namesake and any(_is_unique_in_a_town(name, printed) for name in same)
    return "name and town" if is_telling and any(_in_town(wanted, place) for place in places) else None


def _same_name(listed: str, printed: str) -> bool:
    forms = {form_letters(listed), form_letters(printed)} - {""}
    return bool(core_words(listed)) and core_words(listed) == core_words(printed) and len(forms) < 2


def _is_unique_in_a_town(listed: str, printed: str) -> bool:
    """`Hoblík` need not be `Hoblík s.r.o.`, and a town has many a Jan Novák."""
    kind, parts = legal_form(listed)[1], words(bare_name(listed))
    if kind != legal_form(printed)[1]:
        return False
    return bool(kind) or (len(parts) > 1 and _COMMON_SURNAMES.isdisjoint(parts))


def _in_town(wanted: Wanted, place: str) -> bool:
    if not (address := parse_address(place)):
        return False
    listed, printed = locate(wanted.town, wanted.postcode), locate(address.city, address.postcode, place)
    if listed.municipality and printed.municipality:
        return listed == printed
    postcodes = {digits(code) for code in (wanted.postcode, address.postcode) if code}
    return bool(wanted.town) and compact(wanted.town or "") == compact(address.city or "") and len(postcodes) < 2
