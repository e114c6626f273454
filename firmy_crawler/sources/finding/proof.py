"""Decides whether a site is proved to be a wanted company's. A wrong site is far worse than none.

`wanted` is the company whose website is looked for, and `company` is the record extracted from the site. A `listed`
name comes from the former, and a `printed` one from the latter.

A site that only mentions the company, such as a customer's or a directory's, is not its site. A cue is a phrase in
`data/proof.toml` that shows whose name follows it: the site's operator's or another party's. The parameter `name` is
the company's `_name_pattern`, and `site` is a site's id, usually its domain.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...domains import site_id
from ...extraction.candidates.addresses.postal import Address, parse_address, same_address
from ...extraction.candidates.names.legal import bare_name, core_words, form_letters, legal_form
from ...extraction.reading.document import Document
from ...fetching.names import headline, name_of
from ...items import Wanted
from ...record import Company
from ...text import compact, digits, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from ..geography.locating import locate
from ..lists.companies import PHONE_DIGITS
from .guesses import guess_domains

ICO_DIGITS = 8  # a company's VAT number is its IČO, and a person's is longer

_COMMON_SURNAMES = folded_set(vocabulary("guesses", __package__)["common_surnames"])
MAX_MENTIONS = 50  # on one page
NAME_REACH = 300  # characters before an IČO, in which its holder is named
SHORT_LINE = 80  # characters of a line that may be the label of the next one
LISTED_COMPANIES = 3  # a home page that links to pages about this many other companies is a directory

_WORDS = vocabulary("proof", __package__)
_NEUTRAL, _LINKING = folded_set(_WORDS["neutral"]), folded_set(_WORDS["linking"])
_CREDIT = vocabulary("cues", "firmy_crawler.extraction")["credit"]
_find_cues = phrase_finder(_WORDS["cues"] | {"other": f"{_WORDS['cues']['other']}, {_CREDIT}"})
_find_directory = phrase_finder(_WORDS["directory"])
_CLAUSE_END = re.compile(r"[|•·]|(?<=[^\W\d]{4})[.!?] ")  # a shorter word before a full stop is an abbreviation
_TITLE_PARTS = re.compile(r" [-–—:] |[|•·»]")
_LEGAL_FORM = re.compile(r"\b(?:s\. ?r\. ?o|a\. ?s)\b")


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
        found_by = None  # the operator may have another IČO, which was not extracted or is on an unread page
    else:
        found_by = _proof_by_name(wanted, company)
    names = wanted.names or [company.company_name or ""]
    return found_by if found_by and _is_own_site(company.id, documents, names, stated or None, wanted.town) else None


def may_be_wanted(wanted: Wanted, text: str, states_own_ico: bool) -> bool:
    """Returns whether a site's first pages have the company's IČO, name, town or phone, so that it is worth reading on.

    `text` is their text in lower case without diacritics. `states_own_ico` says that they give the IČO of the site's
    operator. In that case, if the wanted company's IČO is known, only that IČO counts.
    """
    if wanted.company_in and _number_pattern(wanted.company_in).search(text):
        return True
    if wanted.company_in and states_own_ico:
        return False
    town = re.split(r"[-,0-9]", wanted.town or "")[0]
    return bool(_name_pattern([*wanted.names, town]).search(text)) or any(
        _number_pattern(phone[-PHONE_DIGITS:]).search(text) for phone in wanted.phones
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

    The postcodes decide if both have one, and else the district numbers (`Praha 5`) if both have one. Failing that, the
    result is False if the wanted company has a street address or the two name different quarters.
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


class Mention(NamedTuple):
    """The words around one occurrence of a company's name or IČO on a page."""

    before: str  # in the same clause
    after: str
    label: str  # the clause or short line that comes first, if nothing stands before the company in its own
    has_title: bool  # whether the label is meant as one, being a heading or ending in a colon
    heading: str  # of its section


def _number_pattern(number: str) -> re.Pattern[str]:
    """Returns a pattern for an IČO or a phone number with any spaces, and with or without its leading zeros."""
    return re.compile(r"(?<!\d)(?:0 ?)*" + " ?".join(number.lstrip("0")) + r"(?!\d)")


def _name_pattern(names: Sequence[str]) -> re.Pattern[str]:
    """Returns a pattern for any of the names, without its legal form and with any punctuation between its words.

    It is for text in lower case without diacritics.
    """
    spellings = [r"\W{0,3}".join(parts) for name in names if (parts := words(bare_name(name)))]
    return re.compile(rf"(?<![\w@./-])(?:{'|'.join(spellings) or '(?!)'})(?![\w@]|\.[a-z]{{2,3}}\b)")


def _is_own_site(
    site: str, documents: Sequence[Document], names: Sequence[str], ico: str | None, town: str | None
) -> bool:
    """Returns whether the site belongs to the company with these names, IČO and town, and does not just mention it.

    `documents` are the site's pages, the home page first. With no pages, the answer is True.
    """
    if not documents:
        return True
    home, name = documents[0], _name_pattern(names)
    by_name = [mention for document in documents for mention in _mentions(document, name, None)]
    if not any(map(_is_signature, by_name)) and _is_directory(site, home, name):
        return False
    cores = [core for core in map(core_words, names) if core]
    if any(core in compact(name_of(site)) for core in cores) or name.search(" ".join(words(home.title))):
        return True
    mentions = [mention for document in documents for mention in _mentions(document, name, ico)] if ico else by_name
    if site in guess_domains(names, town) and any(
        "other" not in _cue_groups(f"{each.label} {each.before}") for each in mentions
    ):
        return True
    brand = {*words(site), *words(home.title)}
    # With no mention in the text, the name or IČO came from the metadata, where a site describes only itself.
    return not mentions or any(_mention_is_of_the_owner(mention, brand) for mention in mentions)


def _mentions(document: Document, name: re.Pattern[str], ico: str | None) -> Iterator[Mention]:
    """Yields the words around each occurrence of `ico` on the page or, if `ico` is None, of the company's name.

    Where the name stands shortly before the IČO, the mention starts at the name.
    """
    for match in islice((_number_pattern(ico) if ico else name).finditer(document.folded), MAX_MENTIONS):
        named = name.search(document.folded, max(0, match.start() - NAME_REACH), match.start()) if ico else None
        start = (named or match).start()
        index = document.line_at(start)
        line, above = document.lines[index], document.lines[index - 1]
        *earlier, before = _CLAUSE_END.split(document.text[document.starts[index] : start])
        if not earlier and index and above.zone == line.zone and len(above.text) < SHORT_LINE:
            earlier = _CLAUSE_END.split(above.text)
        label = earlier[-1] if earlier and not words(before) else ""
        after = document.text[match.end() : match.end() + SHORT_LINE].partition("\n")[0]
        heading = document.lines[line.heading]
        section = heading.text if line.heading >= 0 and heading.zone == line.zone else ""
        # A heading above the mention may introduce another party, except on a contact page.
        is_headed = label == above.text and (above.is_heading or above.is_bold) and document.kind != "contact"
        has_title = is_headed or label.endswith(":")
        yield Mention(before, _CLAUSE_END.split(after)[0], label, has_title, section)


def _cue_groups(text: str) -> set[str]:
    """Returns the groups of the cues that are in the text: any of "operator", "own", "other" and "website"."""
    return {group for group, _ in _find_cues(text)}


def _mention_is_of_the_owner(mention: Mention, brand: set[str]) -> bool:
    """Returns whether the words around a mention of the company present the company as the site's owner.

    A site can credit someone else in countless ways, so unknown words before the mention give False. `brand` has the
    words of the site's domain and title, which count as known.
    """
    introduction = f"{mention.label} {mention.before}"
    if "other" in _cue_groups(introduction):
        return False
    # A cue counts only if no other noun follows it: "vlastník webu" (site owner) does, "vlastník budovy" does not.
    meaningful = [word for word in words(introduction) if not _is_neutral(word, brand)]
    while meaningful and meaningful[-1] in _LINKING and not _cue_groups(meaningful[-1]) & {"operator", "own"}:
        meaningful.pop()
    # In a sentence such as "The data controller under … is (je) Alfa", the cue may stand far from the name.
    is_definition = "je" in words(introduction)[-2:]
    last_cues = _cue_groups(introduction if is_definition else "".join(meaningful[-1:]))
    if "operator" in last_cues:
        return True
    if "other" in _cue_groups(mention.heading) | _cue_groups(mention.after):
        return False
    if "own" in last_cues:
        return True
    if "website" in _cue_groups(introduction):
        return False
    return _is_neutral(mention.label if mention.has_title else mention.before, brand)


def _is_signature(mention: Mention) -> bool:
    """Returns whether the mention names the company as the site's operator or as the holder of its copyright."""
    cues = _cue_groups(f"{mention.label} {mention.before}")
    has_copyright = ("©" in mention.before and _is_neutral(mention.before)) or mention.after.lstrip().startswith("©")
    return "other" not in cues and ("operator" in cues or has_copyright)


def _is_neutral(text: str, brand: Container[str] = ()) -> bool:
    """Returns whether the text has only numbers, words in `brand`, and words such as "copyright" that credit no one.

    `brand` has the words of the site's domain and title.
    """
    return all(word.isdecimal() or word in _NEUTRAL or word in brand for word in words(text))


def _is_directory(site: str, home: Document, name: re.Pattern[str]) -> bool:
    """Returns whether the home page shows the site to be a business directory.

    Any of these shows it: the page calls the site a directory, offers a directory's services, links to pages about
    several companies, or is headed by the company's name but names another operator or copyright holder.
    """
    lines = [line for line in home.lines if not name.search(" ".join(words(line.text)))]
    copyrights = [line.text for line in lines if "©" in line.text]
    menu = {link.text for link in home.links if link.href.strip("/")}  # a town's site may link to a list of local firms
    headers = [line.text for line in lines if line.zone == "header" and line.text not in menu]
    if _find_directory(" . ".join([*headline(home), home.meta.get("og:site_name", ""), *headers, *copyrights])):
        return True
    if any(group == "offer" for group, _ in _find_directory(home.text)):
        return True
    own_links = (link for link in home.links if site_id(home.resolve(link.href) or "") == site)
    if len({core_words(link.text) for link in own_links if form_letters(link.text)}) >= LISTED_COMPANIES:
        return True
    if not name.search(" ".join(words(" . ".join(headline(home))))):
        return False
    # A directory's page about the company has the directory's name in both its title and its copyright line.
    others = [compact(part) for part in _TITLE_PARTS.split(home.title) if not name.search(" ".join(words(part)))]
    signatures = [line for line in copyrights if "other" not in _cue_groups(line)]
    signatures += [line.text for line in lines if _cue_groups(line.text) & {"operator", "other"} == {"operator"}]
    return any(
        _LEGAL_FORM.search(line) or any(part and part in compact(line) and part not in compact(site) for part in others)
        for line in signatures
    )
