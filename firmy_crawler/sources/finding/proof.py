"""Decides whether a site is proved to be a wanted company's. A wrong site is far worse than none.

`wanted` is the company whose website is looked for, and `company` is the record extracted from the site. A `listed`
name comes from the former, and a `printed` one from the latter.
"""

import re
from collections.abc import Iterable, Sequence

from ...extraction.candidates.addresses.postal import Address, parse_address, same_address
from ...extraction.candidates.names.legal import bare_name, core_words, form_letters, legal_form
from ...extraction.reading.document import Document
from ...items import Wanted
from ...record import Company
from ...text import compact, digits, words
from ...vocabulary import folded_set, vocabulary
from ..geography.locating import locate
from ..lists.companies import PHONE_DIGITS
from .ownership import is_own_site, name_pattern, number_pattern

ICO_DIGITS = 8  # a company's VAT number is its IČO, and a person's is longer

_COMMON_SURNAMES = folded_set(vocabulary("guesses", __package__)["common_surnames"])


def proof(
    wanted: Wanted, company: Company, printed_icos: Iterable[str] = (), documents: Sequence[Document] = ()
) -> str | None:
    """Returns what proves the site to be the wanted company's, such as `name and phone`, or None if nothing does.

    The text becomes the record's `found_by`. `printed_icos` are all the IČOs on the site's pages (`documents`),
    including those that were not taken for its operator's.
    """
    if company.status not in ("ok", "partial"):
        return None
    vat_number = digits(company.vat_id or "")
    stated = wanted.company_in and (company.company_in or (vat_number if len(vat_number) == ICO_DIGITS else None))
    if stated:
        found_by = f"IČO {stated}" if stated == wanted.company_in else None
    elif wanted.company_in and (company.status == "partial" or set(printed_icos) - {wanted.company_in}):
        found_by = None  # the operator's IČO may be one that was passed over, or stand on a page that was not read
    else:
        found_by = _proof_by_name(wanted, company)
    names = wanted.names or [company.company_name or ""]
    return found_by if found_by and is_own_site(company.id, documents, names, stated or None, wanted.town) else None


def may_be_wanted(wanted: Wanted, text: str, states_own_ico: bool) -> bool:
    """Returns whether a site's first pages have the company's IČO, name, town or phone, so that it is worth reading on.

    `text` is their text in lower case without diacritics. `states_own_ico` says that they give the IČO of the site's
    operator. In that case, if the wanted company's IČO is known, only that IČO counts.
    """
    if wanted.company_in and number_pattern(wanted.company_in).search(text):
        return True
    if wanted.company_in and states_own_ico:
        return False
    town = re.split(r"[-,0-9]", wanted.town or "")[0]
    return bool(name_pattern([*wanted.names, town]).search(text)) or any(
        number_pattern(phone[-PHONE_DIGITS:]).search(text) for phone in wanted.phones
    )


def _proof_by_name(wanted: Wanted, company: Company) -> str | None:
    """Returns a text such as `name and phone` if the site has the company's name and one more fact of it, else None."""
    printed = company.company_name or ""
    same = [name for name in wanted.names if _same_name(name, printed)]
    if not same:
        return None
    places = list(filter(None, [company.company_address, *company.addresses]))
    if set(wanted.phones) & set(company.phones):
        return "name and phone"
    if wanted.address and any(same_address(wanted.address, place) for place in places):
        return "name and address"
    if company.id in wanted.mail_domains:
        return "name and e-mail"
    if wanted.has_namesake or not any(_name_is_unique_in_a_town(name, printed) for name in same):
        return None
    # A shared town is not enough if the phones differ, or for a sole trader in a city as large as Praha.
    is_doubtful = bool(wanted.phones and company.phones) or (
        not legal_form(printed)[1] and words(wanted.town or "")[:1] == ["praha"]
    )
    for place in places:
        if (address := parse_address(place)) and _in_town(wanted, address):
            same_part = _in_same_part(wanted, address)
            if same_part or (same_part is None and not is_doubtful):
                return "name and town"
    return None


def _same_name(listed: str, printed: str) -> bool:
    """Returns whether two names are equal apart from case, spaces, punctuation, titles and a missing legal form."""
    forms = {form_letters(listed), form_letters(printed)} - {""}
    return bool(core_words(listed)) and core_words(listed) == core_words(printed) and len(forms) < 2


def _name_is_unique_in_a_town(listed: str, printed: str) -> bool:
    """Returns whether a matching name and town are enough to identify the company.

    They are not if only one name has a legal form, or for a sole trader with a common surname.
    """
    kind, parts = legal_form(listed)[1], words(bare_name(listed))
    if kind != legal_form(printed)[1]:
        return False
    return bool(kind) or (len(parts) > 1 and _COMMON_SURNAMES.isdisjoint(parts))


def _in_town(wanted: Wanted, address: Address) -> bool:
    """Returns whether the address is in the wanted company's municipality."""
    listed, printed = locate(wanted.town, wanted.postcode), locate(address.city, address.postcode, str(address))
    if listed.municipality and printed.municipality:
        return listed == printed
    return bool(wanted.town) and compact(wanted.town or "") == compact(address.city or "")


def _in_same_part(wanted: Wanted, address: Address) -> bool | None:
    """Returns whether the address is in the same part of town as the wanted company, or None if that is unknown.

    It compares their postcodes, else their district numbers (`Praha 5`), else their quarters. With neither of the first
    two to compare, a wanted company that has a street address gives False.
    """
    if wanted.postcode and address.postcode:
        return digits(wanted.postcode) == digits(address.postcode)
    listed, printed = wanted.town or "", f"{address.city or ''} {address.quarter or ''}"
    if digits(listed) and digits(printed):
        return digits(listed) == digits(printed)
    listed_words, printed_words = ({word for word in words(text) if word.isalpha()} for text in (listed, printed))
    if wanted.address or (listed_words - printed_words and printed_words - listed_words):
        return False  # the row names another street, or each names a quarter of its own
    return None
