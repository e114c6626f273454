"""Knows a domain's seller and its host by what a page is about and where it leads, whatever its wording."""

import re

from ...extraction.reading.document import Document
from ...text import compact, fold, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from .names import Reach, headline, host_part, is_about, name_of, reach_of

MAX_OWN_PAGES = 5  # a seller's template may have its own terms and contact pages
OFFER = 5  # points
TINY_CONTENT = 300  # characters
OWN_NAME = "ownname"  # stands for the domain in the text, and in the cues
_BRAND_LINE = re.compile(r"\s[-|:~]\s|:|vit[ae]|welcome")  # a motto or a greeting beside the name
_SENDING_TO = re.compile(r"\bna (?:tuto )?adresu")

_find = phrase_finder(vocabulary("shapes", __package__)["cues"])
_FREEMAIL = folded_set(vocabulary("emails", "firmy_crawler.extraction")["freemail"])


def is_offer(document: Document, site: str) -> bool:
    """A firm's page is about its work. A seller's is about the domain's name itself."""
    name = re.compile(rf"(?<![@\w-])(?:www\.)?{re.escape(host_part(site))}\b")
    title, heading = map(fold, headline(document))
    text = _SENDING_TO.sub("", name.sub(OWN_NAME, f"{title}\n{document.folded}"))
    cues = _cues(text)
    is_subject = bool(name.search(heading)) and not _BRAND_LINE.search(heading)
    if is_subject:
        points = 3
    elif name.search(f"{title} {heading}") or "this" in cues:
        points = 2
    elif OWN_NAME in text:
        points = 1
    else:
        return False
    naming = " . ".join([title, heading, *(line for line in text.split("\n") if OWN_NAME in line)])
    points += 2 if "this" in cues or "domain" in (cues if is_subject else _cues(naming)) else "domain" in cues
    points += ("trade" in cues) + 2 * ("sale" in cues)
    points += _is_tiny(document) and not _uses_name(text, site)
    if points < OFFER - 1:
        return False
    reach = reach_of(document)
    points += -1 if reach.has_own_mail else _has_outside_owner(reach) and bool(reach.mail_hosts)
    return points >= OFFER and len(reach.own_pages) <= MAX_OWN_PAGES


def is_hosts_page(document: Document, site: str) -> bool:
    """A page that is not about the site's name, leads hardly anywhere in it, and is signed by a provider."""
    cues = _cues(" . ".join([document.title[:300], document.text]))
    if not cues & {"provider", "absent"} or is_about(document, site):
        return False
    reach = reach_of(document)
    if len(reach.own_pages) > MAX_OWN_PAGES or reach.has_own_mail:
        return False
    heads = headline(document)
    opening = [*heads, *[line.text for line in document.lines if line.zone == "main"][:3]]
    says_absent = any({"absent", "web"} <= _cues(line) for line in opening)
    if "provider" not in cues:
        title = compact(heads[0])
        is_signed = any(compact(name_of(host)) in title for host in reach.other_hosts + reach.mail_hosts)
        return says_absent and is_signed and not reach.own_pages and _has_outside_owner(reach)
    is_headed = "provider" in _cues(" . ".join(heads))
    if says_absent and (is_headed or _is_tiny(document)):
        return True
    return not reach.own_pages and (
        (len(set(reach.other_hosts)) == 1 and len(reach.other_hosts) >= 3)
        or (is_headed and _has_outside_owner(reach))
        or (_is_tiny(document) and "provider" in _cues(" . ".join(opening)))
    )


def _is_tiny(document: Document) -> bool:
    return sum(len(line.text) for line in document.lines if line.zone == "main") < TINY_CONTENT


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
