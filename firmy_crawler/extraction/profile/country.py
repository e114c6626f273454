"""Tells which country a site's operator is in, and keeps foreign details out of Czech fields.

A Slovak IČO, DIČ, phone or postcode looks much like a Czech one. So the site's domain, language, addresses, phones and
registration numbers each vote for a country, and those of branches, partners and processors do not vote.

An IČO is a registration number, a DIČ a tax number, and the operator is the party whose site it is. A sign is one hint
of a country. A party is an organisation that a page identifies by an IČO or a tax number. `foreign` holds the signs of
foreign addresses and tax numbers, of one page or by page.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from phonenumbers import SUPPORTED_REGIONS, region_code_for_country_code

from ...items import Site
from ...messages import Message, joined
from ...record import Company, Evidence
from ...vocabulary import entries, phrase_finder, vocabulary
from ..candidates.addresses.parts import is_town
from ..candidates.candidate import Candidate
from ..candidates.identifiers import is_slovak_dic
from ..reading.document import Document

CZECHIA = "CZ"
_CZECH_FIELDS = (
    "company_in", "vat_id", "data_box", "bank_accounts", "company_address", "street", "postcode", "city", "addresses",
    "phones", "branches",
)  # fmt: skip

_VOCABULARY = vocabulary("countries", __package__)
_GENERIC_ENDINGS = frozenset(entries(_VOCABULARY["generic_endings"]))
_find_introductions = phrase_finder(_VOCABULARY["introductions"])
_find_places = phrase_finder(_VOCABULARY["places"])

# Each kind of sign votes once for a country. An operator that is named as such outweighs all the rest.
_VOTES = {"operator": 16, "registration": 6, "address": 3, "language": 3, "domain": 3, "phone": 2}
_CONFIDENCE, _CONTESTED_CONFIDENCE = 0.95, 0.7
_PARTY_REACH = 250  # characters around a registration number in which the same party's address may stand
_TOP_OF_TERMS = 1500  # characters, menus included, within which terms and conditions name the seller
_LANGUAGE_SAMPLE = 5000  # characters of the home page
_MAX_SIGNS = 200  # of one kind on one page

# In the text's shape: a tax number, a postcode of the Slovak or the Polish form, or any number before a capital.
_NUMBER = re.compile(r"00(?=[0-])(?<!000)(?:0{6,}+|0 00(?!0| 0)|(?:-000|00++)(?=[^a]?A))")
_SLOVAK_POSTCODE = re.compile(r"[089]\d\d \d\d(?!\d| \d| ?K[čc])")
_HOUSE_NUMBER_BEFORE = re.compile(
    r"[^\W\d]\.? \d[\d/]*\w?(?:,\s?|\s)(?P<town>[A-ZÁ-Ž][^\n,]{2,25},?\s)?(?:[A-Z]{1,2}[- ])?\Z"
)
_TOWN = re.compile(r" [^\W\d]+")
_TAX_LABEL = re.compile(r"\b(?:dph|dic|vat|ust|uid|nip|iva|tva|btw)\b[^0-9]{0,16}\Z")
_TAX_PREFIX = re.compile(r"\b([A-Z]{2})U? ?\Z")
_CALLING_CODE = re.compile(r"\+(1|[2-9]\d\d?)(?=[ \d()/-]{8})")
_CZECH_LETTER = re.compile("[řěůŘĚŮ]")
# Slovak letters would not do, because a wrong charset also turns Czech ones into them.
_SLOVAK_WORDS = (" sme ", " pre ", " sa ", " alebo ", " ktor")


class _Sign(NamedTuple):
    """Something on a site that points to a country."""

    kind: str  # a key of _VOTES, or "tax number"
    country: str
    document: Document
    start: int  # in the page's text, or -1
    text: str


class _Party(NamedTuple):
    """An organisation that a page identifies by an IČO or a tax number."""

    country: str
    start: int  # of the text about it
    position: int  # of its number
    number: Candidate | None
    name: Candidate | None


def set_country(site: Site, documents: list[Document]) -> None:
    """Sets `site.country`, and drops from `site.candidates` the IČO of each party that is in another country."""
    foreign = {document: list(_foreign_signs(document)) for document in documents}
    site.country = _country_of(documents, foreign, site.candidates) if documents else None
    if site.country and (site.country.value != CZECHIA or any(foreign.values())):
        site.candidates = _without_parties_abroad(site.country.value, foreign, site.candidates)


def add_country(company: Company, country: Evidence | None) -> None:
    """Sets the record's country. For a foreign one, clears the Czech-only fields and notes that in `status_detail`."""
    if country is None:
        return
    company.country, company.evidence["country"] = country.value, [country]
    if country.value != CZECHIA:
        empty = Company(company.id)
        for field in _CZECH_FIELDS:
            setattr(company, field, getattr(empty, field))
            company.evidence.pop(field, None)
        add_note(company, Message("record.foreign", country=country.value))


def add_note(company: Company, note: str) -> None:
    """Adds a note to the record's `status_detail`, unless it is there. It replaces the note that no data was found."""
    earlier = company.status_detail if company.status != "no_data" else None
    company.status_detail = earlier if note in (earlier or "") else joined([earlier, note])


def _country_of(
    documents: list[Document], foreign: dict[Document, list[_Sign]], candidates: list[Candidate]
) -> Evidence | None:
    """Returns evidence of the operator's country: its two-letter code and its strongest sign. None if there is none."""
    home = documents[0]
    signs = [*_domain_sign(home), *_language_sign(home)]
    # Most sites are plainly Czech, and their addresses and numbers need no reading.
    if not signs or any(foreign.values()) or any(sign.country != CZECHIA for sign in signs):
        for document in documents:
            signs += _operators_signs(document, foreign[document], candidates)
        if any(sign[:2] == ("language", CZECHIA) for sign in signs):  # Czech pages often leave out the calling code
            signs += [_Sign("phone", CZECHIA, one.document, -1, "+420") for one in candidates if one.field == "phones"]
        if len({sign.country for sign in signs if sign.kind in ("operator", "registration")}) > 1:
            signs = [sign._replace(kind="registration") if sign.kind == "operator" else sign for sign in signs]
    votes: Counter[str] = Counter()
    for kind, country in dict.fromkeys(sign[:2] for sign in signs):
        votes[country] += _VOTES[kind]
    if not votes:
        return None
    country = max(votes, key=lambda one: (votes[one], one == CZECHIA))
    best = max((sign for sign in signs if sign.country == country), key=lambda sign: _VOTES[sign.kind])
    confidence = _CONFIDENCE if 3 * votes[country] >= 2 * votes.total() else _CONTESTED_CONFIDENCE
    return Evidence(country, best.document.url, best.text, "regex", confidence)


def _without_parties_abroad(
    country: str, foreign: dict[Document, list[_Sign]], candidates: list[Candidate]
) -> list[Candidate]:
    """Returns the candidates without the IČO of each party outside `country`, which is the operator's.

    The name of such a party gets the trait (a tag for scoring) "foreign_legal_form". If the operator is outside Czechia
    and Slovakia, the other names lose that trait.
    """
    numbers, names = set(), set()
    for document in {found.document for found in candidates if found.field == "company_in"}:
        if foreign[document] or country != CZECHIA:
            for party in _parties(document, foreign[document], candidates):
                if party.country != country and party.number:
                    numbers.add(party.number.value)
                    names.add(party.name)
    for found in candidates if names or country != CZECHIA else ():
        if found in names:
            found.traits = tuple("foreign_legal_form" if trait == "legal_form" else trait for trait in found.traits)
        elif country not in (CZECHIA, "SK"):  # there, a form such as GmbH is the operator's own
            found.traits = tuple("legal_form" if trait == "foreign_legal_form" else trait for trait in found.traits)
    return [found for found in candidates if found.field != "company_in" or found.value not in numbers]


def _domain_sign(home: Document) -> Iterator[_Sign]:
    """Yields the country of the site's top-level domain, unless that is a generic one such as .io."""
    host = home.url.partition("//")[2].partition("/")[0].partition(":")[0]
    ending = host.rpartition(".")[2].lower()
    country = "GB" if ending == "uk" else ending.upper()
    if country in SUPPORTED_REGIONS and ending not in _GENERIC_ENDINGS:
        yield _Sign("domain", country, home, -1, host)


def _language_sign(home: Document) -> Iterator[_Sign]:
    """Yields the country of the home page's language. Templates declare any language, so the text counts first."""
    text, folded = home.text[:_LANGUAGE_SAMPLE], home.folded[:_LANGUAGE_SAMPLE]
    slovak = sum(map(folded.count, _SLOVAK_WORDS)) + text.count(" sú ")
    czech = len(list(islice(_CZECH_LETTER.finditer(text), slovak + 1)))  # more of them would change nothing
    declared = home.root.get("lang", "")[:2].lower()
    language = "cs" if czech > slovak else "sk" if slovak > czech + 1 else declared
    if country := _VOCABULARY["languages"].get(language):
        yield _Sign("language", country, home, -1, f"language: {language}")


def _foreign_signs(document: Document) -> Iterator[_Sign]:
    """Yields a sign for each foreign address and tax number on a page."""
    text = document.text
    for number in islice(_NUMBER.finditer(document.passage.shape), 50 * _MAX_SIGNS):
        start, end = number.span()
        if end - start >= 8:
            country, kind = _country_of_tax_number(document, start, end), "tax number"
        else:
            country, kind = _country_of_address(text, start, end), "address"
        if country and country != CZECHIA:
            town = _TOWN.match(text, end) if kind == "address" else None
            yield _Sign(kind, country, document, start, text[start : town.end() if town else end])


def _country_of_tax_number(document: Document, start: int, end: int) -> str | None:
    """Returns the country of the tax number whose digits run from `start` to `end`, or None.

    The digits need a tax label before them. The country shows in a prefix such as "DE", a Slovak DIČ or the label NIP.
    """
    if not (label := _TAX_LABEL.search(document.folded, max(0, start - 20), start)):
        return None
    if (prefix := _TAX_PREFIX.search(document.text, max(0, start - 4), start)) and prefix[1] in SUPPORTED_REGIONS:
        return prefix[1]
    if label[0].startswith("dic") and is_slovak_dic(document.text[start:end]):
        return "SK"
    return "PL" if label[0].startswith("nip") else None


def _country_of_address(text: str, start: int, end: int) -> str | None:
    """Returns the foreign country of the address whose postcode runs from `start` to `end`, or None."""
    is_slovak = _SLOVAK_POSTCODE.match(text, start)
    if text[start + 3] == " " and not is_slovak:  # printed the Czech way
        return None
    if not (is_slovak or text[end : end + 2].lstrip(" ,").isupper()):
        return None
    if not (before := _HOUSE_NUMBER_BEFORE.search(text, max(0, start - 45), start)):
        return None
    if is_slovak:
        return "SK" if before["town"] or text[end : end + 3].lstrip(" ,")[:1].isupper() else None
    line, _, rest = text[end : end + 60].partition("\n")
    below = rest.partition("\n")[0]
    places = _find_places(f"{before['town'] or ''} {line} {below if len(below) < 20 else ''}")
    return places[0][0] if places and not is_town(line.lstrip(" ,")) else None


def _czech_signs(document: Document, candidates: list[Candidate]) -> Iterator[_Sign]:
    """Yields a sign for each address in a known Czech town and for each Czech DIČ on a page."""
    for found in candidates:
        if found.document is document:
            if found.field == "addresses" and "known_town" in found.traits:
                yield _Sign("address", CZECHIA, document, found.start, found.text)
            elif found.field == "vat_id" and not re.fullmatch(
                r"CZ68\d{7}", found.value
            ):  # CZ68… is a foreign VAT payer
                yield _Sign("tax number", CZECHIA, document, found.start, "CZ")


def _parties(document: Document, foreign: list[_Sign], candidates: list[Candidate]) -> Iterator[_Party]:
    """Yields each party on the page whose country shows in an address or a tax number near its own number.

    The text about one party reaches no further than from one company name or heading to the next.
    """
    own = [found for found in candidates if found.document is document and found.start >= 0]
    names = {
        found.start: found for found in own if "legal_form" in found.traits or "foreign_legal_form" in found.traits
    }
    headings = (start for start, line in zip(document.starts, document.lines, strict=False) if line.is_heading)
    edges = sorted({0, *names, *headings, len(document.text) + 1})
    signs = sorted([*foreign, *_czech_signs(document, own)], key=lambda sign: sign.start)
    starts = [sign.start for sign in signs]
    numbers: dict[int, Candidate | None] = {sign.start: None for sign in signs if sign.kind == "tax number"}
    numbers |= {found.start: found for found in own if found.field == "company_in"}
    for position, number in islice(sorted(numbers.items()), _MAX_SIGNS):
        index = bisect_right(edges, position)
        start, end = max(edges[index - 1], position - _PARTY_REACH), min(edges[index], position + _PARTY_REACH)
        near = signs[bisect_left(starts, start) : bisect_left(starts, end)]
        # A firm may be registered for VAT abroad, so only the tax number right after its IČO outweighs its address.
        beside = [sign for sign in near if number and sign.kind == "tax number" and 0 < sign.start - position < 40]
        if deciding := beside or [sign for sign in near if sign.kind == "address"] or near:
            yield _Party(deciding[0].country, start, position, number, names.get(start))


def _operators_signs(document: Document, foreign: list[_Sign], candidates: list[Candidate]) -> Iterator[_Sign]:
    """Yields the page's signs that belong to the site's operator.

    Those are the signs of a party that is introduced as the operator, and of any party, address or phone on the home or
    contact page or in a header, menu or footer.
    """
    for party in _parties(document, foreign, candidates):
        words = _introductions(document, party.start, party.position)
        opens_the_terms = document.kind == "terms" and party.start < _TOP_OF_TERMS
        introduced = opens_the_terms or "operator" in words or ("runs" in words and document.kind != "privacy")
        if "other" not in words and (introduced or _is_prominent(document, party.position)):
            printed = party.name.text if party.name else party.number.text if party.number else party.country
            yield _Sign("operator" if introduced else "registration", party.country, document, party.start, printed)
    signs = [sign for sign in (*foreign, *_czech_signs(document, candidates)) if sign.kind == "address"]
    for sign in (*signs[:_MAX_SIGNS], *islice(_calling_code_signs(document), _MAX_SIGNS)):
        if sign.start < 0 or (
            _is_prominent(document, sign.start) and "other" not in _introductions(document, sign.start, sign.start)
        ):
            yield sign


def _calling_code_signs(document: Document) -> Iterator[_Sign]:
    """Yields a sign for each phone number that is printed with its country's calling code."""
    for match in _CALLING_CODE.finditer(document.text):
        for code in (match[1], match[1][:2]):
            if (country := region_code_for_country_code(int(code))) in SUPPORTED_REGIONS:
                yield _Sign("phone", country, document, match.start(), f"+{code}")
                break


def _introductions(document: Document, start: int, end: int) -> set[str]:
    """Returns the roles that the text gives to the party from `start` to `end`.

    That text, a few words before it and its heading are searched for the phrases in `data/countries.toml`. The roles
    are "operator", "runs" (the party runs something, perhaps only a tool that the site uses) and "other".
    """
    index = document.line_at(start)
    line = document.lines[index]
    before = document.text[max(start - 100, document.starts[max(0, index - 2)]) : start]
    before = re.split(r"\d{8}", before)[-1] + document.text[start:end]  # an IČO ends the text about another party
    heading = document.lines[line.heading] if line.heading >= 0 else line
    title = heading.text[:60] if heading is not line and heading.zone == line.zone and index - line.heading < 8 else ""
    return {kind for kind, _ in _find_introductions(f"{title} {before}")}


def _is_prominent(document: Document, position: int) -> bool:
    """Tells whether a position is on the home or contact page, or in a header, menu or footer."""
    return document.kind in ("home", "contact") or document.lines[document.line_at(position)].zone != "main"
