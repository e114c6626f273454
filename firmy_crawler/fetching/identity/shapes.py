"""Knows a domain's seller and its host by what a page is about and where it leads, whatever its wording."""

import re
from urllib.parse import urlsplit

from ...domains import registered_domain
from ...extraction.reading.document import Document
from ...text import compact, fold, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from .names import IDENTIFIER, Reach, headline, host_part, is_about, is_signed_by, name_of, reach_of, readable, signs_as

MAX_OWN_PAGES = 5  # a seller's template may have its own terms and contact pages
OFFER = 5  # points
TINY_CONTENT = 300  # characters
BRAND_WORDS = 3
MOTTO = 60  # characters
NO_SUBJECT = 8  # characters before a verb, which leave room for no more than "právě"
OWN_NAME = "ownname"  # stands for the domain in the text, and in the cues
_BRAND_LINE = re.compile(r"\s[-|:~]\s|:|vit[ae]|welcome")  # a motto or a greeting beside the name
_NAMED_DOMAIN = re.compile(rf"\b(?:domen[auy]|domain):? {OWN_NAME}")
_SENTENCE_END = re.compile(r"[.!?] |\n")
PHONE = re.compile(r"\d{3} ?\d{2} ?\d ?\d{3}")
_SENDING_TO = re.compile(r"\bna (?:tuto )?adresu")

_find = phrase_finder(vocabulary("shapes", __package__)["cues"])
_OFFER_WORDS = folded_set(vocabulary("shapes", __package__)["offer_words"])
_FREEMAIL = folded_set(vocabulary("emails", "firmy_crawler.extraction")["freemail"])


def is_headed_as_offer(document: Document, site: str) -> bool:
    """However long it is and whatever its menu: its heading is "the domain so-and-so", and it talks of trade."""
    heading = _with_name_marked(fold(headline(document)[1]), site)
    return bool(_NAMED_DOMAIN.search(heading)) and "trade" in _cues(document.text) and not is_about(document, site)


def is_offer(document: Document, site: str) -> bool:
    """A firm's page is about its work. A seller's is about the domain's name itself."""
    title, heading = (_with_name_marked(fold(head), site) for head in headline(document))
    text = _SENDING_TO.sub("", f"{title}\n{_with_name_marked(document.folded, site)}")
    cues = _cues(text)
    is_subject = OWN_NAME in heading and not _BRAND_LINE.search(heading)
    if is_subject:
        points = 3
    elif OWN_NAME in title + heading or "this" in cues:
        points = 2
    elif OWN_NAME in text:
        points = 1
    else:
        return False
    is_sale = "sale" in cues and any(map(_sells_the_name, _SENTENCE_END.split(text)))
    if not (is_sale or cues & {"this", "domain"}) and _is_firm_at_its_address(document, site, text, heading):
        return False
    naming = " . ".join([title, heading, *(line for line in text.split("\n") if OWN_NAME in line)])
    points += 2 if "this" in cues or "domain" in (cues if is_subject else _cues(naming)) else "domain" in cues
    points += ("trade" in cues) + 2 * is_sale
    points += _is_tiny(document) and not _uses_name(text, site)
    if points < OFFER - 1:
        return False
    reach = reach_of(document)
    points += -1 if reach.has_own_mail else _has_outside_owner(reach) and bool(reach.mail_hosts)
    return points >= OFFER and len(reach.own_pages) <= MAX_OWN_PAGES


def sells_nothing_else(document: Document, site: str) -> bool:
    """Whether a short page opens with an offer that names no goods but the site. Its IČO is then the seller's."""
    heading = _with_name_marked(fold(headline(document)[1]), site)
    below = [line for line in content_of(document) if line != headline(document)[1]]
    opening = _SENTENCE_END.split(_with_name_marked(fold(below[0]), site))[0] if below else ""
    names_the_site = OWN_NAME in heading or "domain" in _cues(heading) or "tento web" in heading
    offer = heading if names_the_site and "trade" in _cues(heading) else f"{heading} {opening}"
    if not heading or "trade" not in _cues(offer) or not _is_tiny(document):
        return False
    reach = reach_of(document)
    names_goods = any(word.isalpha() and word not in _OFFER_WORDS for word in words(offer))
    return not (names_goods or reach.has_own_mail) and len(reach.own_pages) <= MAX_OWN_PAGES


def is_hosts_page(document: Document, site: str) -> bool:
    """A page that is not about the site's name, leads hardly anywhere in it, and is signed by a provider."""
    cues = _cues(" . ".join([document.title[:300], document.text]))
    if not cues & {"provider", "absent", "technical"} or is_about(document, site) or is_signed_by(document, site):
        return False
    reach = reach_of(document)
    if len(reach.own_pages) > MAX_OWN_PAGES or reach.has_own_mail:
        return False
    heads = headline(document)
    opening = [*heads, *content_of(document)[:3]]
    says_absent = any({"absent", "web"} <= _cues(line) for line in opening)
    is_outsiders = not reach.own_pages and is_signed_by_outsider(document, reach)
    if is_outsiders and (says_absent or (_is_tiny(document) and "technical" in _cues(" . ".join(opening)))):
        return True
    if "provider" not in cues:
        return False
    is_headed = "provider" in _cues(" . ".join(heads))
    if says_absent and (is_headed or _is_tiny(document)):
        return True
    return not reach.own_pages and (
        (len(set(reach.other_hosts)) == 1 and len(reach.other_hosts) >= 3)
        or (is_headed and _has_outside_owner(reach))
        or (_is_tiny(document) and "provider" in _cues(" . ".join(opening)))
    )


def is_bare_stand_in(document: Document, site: str) -> bool:
    """In any words: next to nothing but another firm's imprint, on a page about the address or leading to that firm."""
    if not _is_tiny(document) or not IDENTIFIER.search(document.folded) or has_details(document):
        return False
    reach, content = reach_of(document), content_of(document)
    if reach.has_own_mail or is_about(document, site) or is_signed_by(document, site):
        return False
    pages = {url for url in reach.own_pages if urlsplit(url).path != "/"}  # a parked page's links are searches
    talks_of_name = any(
        OWN_NAME in (marked := _with_name_marked(fold(line), site)) and not _is_motto(marked) for line in content
    )
    if talks_of_name and not pages:
        return True
    if not talks_of_name and any(map(PHONE.search, content)):  # a firm's second domain, which asks for a call
        return False
    said = " ".join(content)
    if not (talks_of_name or reach.other_hosts or _cues(said)) and 0 < len(words(said)) <= BRAND_WORDS:
        return False  # or which only names its brand, while a stand-in explains itself or leads to its maker
    return len(pages) <= 2 * talks_of_name and is_signed_by_outsider(document, reach)


def content_of(document: Document) -> list[str]:
    return [line.text for line in document.lines if line.zone == "main"]


def has_details(document: Document) -> bool:
    """Whether a firm's IČO is part of its content, and not only of the footer."""
    return bool(IDENTIFIER.search(fold("\n".join(content_of(document)))))


def is_signed_by_outsider(document: Document, reach: Reach) -> bool:
    """Whether it leads to one other firm, whose name is in its title or before its IČO."""
    domains = {registered_domain(host) for host in reach.other_hosts + reach.mail_hosts} - _FREEMAIL
    if len(domains) != 1:
        return False
    domain, identifier = domains.pop(), IDENTIFIER.search(document.folded)
    return compact(name_of(domain)) in compact(document.title[:300]) or bool(
        identifier and signs_as(document, identifier.start(), domain)
    )


def _is_firm_at_its_address(document: Document, site: str, text: str, heading: str) -> bool:
    """A firm that goes by its domain's name, and sells something else."""
    if is_signed_by(document, site):
        return True
    return has_details(document) and (
        _uses_name(text, site) or (heading == OWN_NAME and not _has_outside_owner(reach_of(document)))
    )


def _is_motto(line: str) -> bool:
    return len(line) < MOTTO and bool(_BRAND_LINE.search(line))


def _with_name_marked(folded: str, site: str) -> str:
    return re.sub(rf"(?<![@\w-])(?:www\.)?{re.escape(readable(host_part(site)))}\b", OWN_NAME, folded)


def _sells_the_name(sentence: str) -> bool:
    """It says that something is for sale, and that is the domain or nothing else."""
    found, said = dict(_find(sentence)), " ".join(words(sentence))
    if "sale" not in found:
        return False
    return OWN_NAME in sentence or bool(found.keys() & {"this", "domain"}) or said.find(found["sale"]) < NO_SUBJECT


def _is_tiny(document: Document) -> bool:
    return sum(map(len, content_of(document))) < TINY_CONTENT


def _uses_name(text: str, site: str) -> bool:
    """Whether any word of the text is a part of the domain's name, as a firm's name or its trade would be."""
    name = compact(name_of(site))
    return any(len(word) > 3 and word[:5] in name for word in words(text.replace(OWN_NAME, "")))


def _cues(text: str) -> set[str]:
    return {group for group, _ in _find(text)}


def _has_outside_owner(reach: Reach) -> bool:
    """Whether its mail, or else all its links, lead to one other firm."""
    mails = [host for host in reach.mail_hosts if host not in _FREEMAIL]
    return bool(mails) or (not reach.mail_hosts and len(set(reach.other_hosts)) == 1)
