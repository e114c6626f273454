"""Recognises the page of a domain's seller or host by its subject and its links, whatever its wording.

`site` is a site's id, such as `penzion-lipa.cz`, whose name is `penzion-lipa`. A host is a hosting provider. Folded
text is in lower case and without diacritics.
"""

import re
from urllib.parse import urlsplit

from ...domains import registered_domain
from ...extraction.reading.document import Document
from ...text import compact, fold, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from .names import (
    LABELLED_ICO,
    MAX_HEADLINE,
    LinkTargets,
    headline,
    host_part,
    is_about,
    is_signed_by,
    link_targets,
    name_of,
    readable,
    signs_as,
)

MAX_OWN_PAGES = 5  # a seller's template may have its own terms and contact pages
OFFER_POINTS = 5  # at which a page counts as an offer of its domain
TINY_CONTENT = 300  # characters
BRAND_WORDS = 3  # Content of so few words may be only a brand's name.
MAX_MOTTO = 60  # characters
NO_SUBJECT = 8  # characters before a verb, which leave room for no more than "právě"
OWN_NAME = "ownname"  # stands for the domain in the text, and in the cues
_BRAND_LINE = re.compile(r"\s[-|:~]\s|:|vit[ae]|welcome")  # a motto or a greeting beside the name
_NAMED_DOMAIN = re.compile(rf"\b(?:domen[auy]|domain):? {OWN_NAME}")
_SENTENCE_END = re.compile(r"[.!?] |\n")
PHONE = re.compile(r"\d{3} ?\d{2} ?\d ?\d{3}")
_SENDING_TO = re.compile(r"\bna (?:tuto )?adresu")

_find_cues = phrase_finder(vocabulary("shapes", __package__)["cues"])
_OFFER_WORDS = folded_set(vocabulary("shapes", __package__)["offer_words"])
_FREEMAIL = folded_set(vocabulary("emails", "firmy_crawler.extraction")["freemail"])


def is_headed_as_offer(document: Document, site: str) -> bool:
    """Returns whether a page of any length is headed "the domain so-and-so" and talks of buying or selling."""
    heading = _with_name_marked(fold(headline(document)[1]), site)
    return (
        bool(_NAMED_DOMAIN.search(heading)) and "trade" in _cue_groups(document.text) and not is_about(document, site)
    )


def is_offer(document: Document, site: str) -> bool:
    """Returns whether a short page offers its domain for sale. A firm's page is about its work, not its domain.

    The page gets points for naming the domain prominently, for words about domains and trade, for having little else to
    say, and for another firm's e-mail address.
    """
    title, heading = (_with_name_marked(fold(head), site) for head in headline(document))
    text = _SENDING_TO.sub("", f"{title}\n{_with_name_marked(document.folded, site)}")
    cues = _cue_groups(text)
    is_subject = OWN_NAME in heading and not _BRAND_LINE.search(heading)
    if is_subject:
        points = 3
    elif OWN_NAME in title + heading or "this" in cues:
        points = 2
    elif OWN_NAME in text:
        points = 1
    else:
        return False
    is_sale = "sale" in cues and any(map(_sells_the_domain, _SENTENCE_END.split(text)))
    if not (is_sale or cues & {"this", "domain"}) and _is_firm_at_its_address(document, site, text, heading):
        return False
    naming = " . ".join([title, heading, *(line for line in text.split("\n") if OWN_NAME in line)])
    points += 2 if "this" in cues or "domain" in (cues if is_subject else _cue_groups(naming)) else "domain" in cues
    points += ("trade" in cues) + 2 * is_sale
    points += _is_tiny(document) and not _uses_name(text, site)
    if points < OFFER_POINTS - 1:
        return False
    targets = link_targets(document)
    points += -1 if targets.has_own_mail else _has_outside_owner(targets) and bool(targets.mail_hosts)
    return points >= OFFER_POINTS and len(targets.own_pages) <= MAX_OWN_PAGES


def sells_nothing_else(document: Document, site: str) -> bool:
    """Returns whether a nearly empty page opens with a sales offer that names no goods other than the site itself.

    An IČO on such a page is the seller's.
    """
    heading = _with_name_marked(fold(headline(document)[1]), site)
    below = [line for line in content_of(document) if line != headline(document)[1]]
    opening = _SENTENCE_END.split(_with_name_marked(fold(below[0]), site))[0] if below else ""
    names_the_site = OWN_NAME in heading or "domain" in _cue_groups(heading) or "tento web" in heading
    offer = heading if names_the_site and "trade" in _cue_groups(heading) else f"{heading} {opening}"
    if not heading or "trade" not in _cue_groups(offer) or not _is_tiny(document):
        return False
    targets = link_targets(document)
    names_goods = any(word.isalpha() and word not in _OFFER_WORDS for word in words(offer))
    return not (names_goods or targets.has_own_mail) and len(targets.own_pages) <= MAX_OWN_PAGES


def is_hosts_page(document: Document, site: str) -> bool:
    """Returns whether the page is a hosting provider's: it lacks the site's name, and hardly links into the site."""
    cues = _cue_groups(" . ".join([document.title[:MAX_HEADLINE], document.text]))
    if not cues & {"provider", "absent", "technical"} or is_about(document, site) or is_signed_by(document, site):
        return False
    targets = link_targets(document)
    if len(targets.own_pages) > MAX_OWN_PAGES or targets.has_own_mail:
        return False
    heads = headline(document)
    opening = [*heads, *content_of(document)[:3]]
    says_absent = any({"absent", "web"} <= _cue_groups(line) for line in opening)
    is_another_firms = not targets.own_pages and is_signed_by_outsider(document, targets)
    if is_another_firms and (says_absent or (_is_tiny(document) and "technical" in _cue_groups(" . ".join(opening)))):
        return True
    if "provider" not in cues:
        return False
    is_headed = "provider" in _cue_groups(" . ".join(heads))
    if says_absent and (is_headed or _is_tiny(document)):
        return True
    return not targets.own_pages and (
        (len(set(targets.other_hosts)) == 1 and len(targets.other_hosts) >= 3)
        or (is_headed and _has_outside_owner(targets))
        or (_is_tiny(document) and "provider" in _cue_groups(" . ".join(opening)))
    )


def is_bare_placeholder(document: Document, site: str) -> bool:
    """Returns whether the page has little but another firm's IČO, and names the domain or links to that firm."""
    if not _is_tiny(document) or not LABELLED_ICO.search(document.folded) or has_ico_in_content(document):
        return False
    targets, content = link_targets(document), content_of(document)
    if targets.has_own_mail or is_about(document, site) or is_signed_by(document, site):
        return False
    pages = {url for url in targets.own_pages if urlsplit(url).path != "/"}  # A parked page links only to searches.
    talks_of_name = any(
        OWN_NAME in (marked := _with_name_marked(fold(line), site)) and not _is_motto(marked) for line in content
    )
    if talks_of_name and not pages:
        return True
    if not talks_of_name and any(map(PHONE.search, content)):  # This is a firm's second domain, which asks for a call.
        return False
    said = " ".join(content)
    if not (talks_of_name or targets.other_hosts or _cue_groups(said)) and 0 < len(words(said)) <= BRAND_WORDS:
        return False  # It only names its brand, while a placeholder explains itself or links to its maker.
    return len(pages) <= 2 * talks_of_name and is_signed_by_outsider(document, targets)


def content_of(document: Document) -> list[str]:
    """Returns the page's lines of text without its header, menus and footer."""
    return [line.text for line in document.lines if line.zone == "main"]


def has_ico_in_content(document: Document) -> bool:
    """Returns whether an IČO is part of the page's content, and not only of its footer."""
    return bool(LABELLED_ICO.search(fold("\n".join(content_of(document)))))


def is_signed_by_outsider(document: Document, targets: LinkTargets) -> bool:
    """Returns whether the page's outside links and e-mail addresses all lead to one domain, which names its owner.

    That domain's name must be in the title or before the first IČO. Free mail providers are ignored.
    """
    domains = {registered_domain(host) for host in targets.other_hosts + targets.mail_hosts} - _FREEMAIL
    if len(domains) != 1:
        return False
    domain, identifier = domains.pop(), LABELLED_ICO.search(document.folded)
    return compact(name_of(domain)) in compact(document.title[:MAX_HEADLINE]) or bool(
        identifier and signs_as(document, identifier.start(), domain)
    )


def _is_firm_at_its_address(document: Document, site: str, text: str, heading: str) -> bool:
    """Returns whether the page belongs to a firm that is named like its domain, and so is not selling the domain.

    `text` and `heading` are the page's, as `_with_name_marked` returns them.
    """
    if is_signed_by(document, site):
        return True
    return has_ico_in_content(document) and (
        _uses_name(text, site) or (heading == OWN_NAME and not _has_outside_owner(link_targets(document)))
    )


def _is_motto(line: str) -> bool:
    """Returns whether a line that names the domain is only a greeting or a slogan."""
    return len(line) < MAX_MOTTO and bool(_BRAND_LINE.search(line))


def _with_name_marked(folded: str, site: str) -> str:
    """Returns folded text with each mention of the site's domain replaced by OWN_NAME, except in e-mail addresses."""
    if (host := readable(host_part(site))) not in folded:  # which saves compiling a pattern for most sites
        return folded
    return re.sub(rf"(?<![@\w-])(?:www\.)?{re.escape(host)}\b", OWN_NAME, folded)


def _sells_the_domain(sentence: str) -> bool:
    """Returns whether a sentence says that something is for sale, and names the domain or no other subject."""
    found, said = dict(_find_cues(sentence)), " ".join(words(sentence))
    if "sale" not in found:
        return False
    return OWN_NAME in sentence or bool(found.keys() & {"this", "domain"}) or said.find(found["sale"]) < NO_SUBJECT


def _is_tiny(document: Document) -> bool:
    """Returns whether the page's main content is shorter than TINY_CONTENT."""
    return sum(map(len, content_of(document))) < TINY_CONTENT


def _uses_name(text: str, site: str) -> bool:
    """Returns whether a word of the text is a part of the domain's name, as a firm's name or its trade would be."""
    name = compact(name_of(site))
    return any(len(word) > 3 and word[:5] in name for word in words(text.replace(OWN_NAME, "")))


def _cue_groups(text: str) -> set[str]:
    """Returns the names of the groups in data/shapes.toml whose phrases the text contains."""
    return {group for group, _ in _find_cues(text)}


def _has_outside_owner(targets: LinkTargets) -> bool:
    """Returns whether a page has an e-mail address that is not free mail, or no address and links to one other host."""
    mails = [host for host in targets.mail_hosts if host not in _FREEMAIL]
    return bool(mails) or (not targets.mail_hosts and len(set(targets.other_hosts)) == 1)
