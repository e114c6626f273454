"""Knows a domain's seller and its host by what a page is about and where it leads, whatever its wording."""

import re

from ...domains import host_of, same_domain
from ...extraction.reading.document import Document
from ...text import compact, fold
from ...vocabulary import folded_set, phrase_finder, vocabulary
from .names import Reach, headline, host_part, is_about, name_of, reach_of

MAX_OWN_PAGES = 5  # a seller's template may have its own terms and contact pages
OFFER = 5  # points

_find = phrase_finder(vocabulary("shapes", __package__)["cues"])
_FREEMAIL = folded_set(vocabulary("emails", "firmy_crawler.extraction")["freemail"])


def is_offer(document: Document, site: str) -> bool:
    """A firm's page is about its work. A seller's is about the domain's name itself."""
    host = host_part(site)
    name = re.compile(rf"(?<![@\w-])(?<!@www\.){re.escape(host)}\b")
    heads = [fold(head) for head in headline(document)]
    cues = _cues(" . ".join([heads[0], document.text]))
    is_all_it_says = heads[1].strip(" .!").removeprefix("www.") == host
    if is_all_it_says:
        points = 3
    elif any(map(name.search, heads)) or "this" in cues:
        points = 2
    elif name.search(document.folded):
        points = 1
    else:
        return False
    naming = " . ".join([*heads, *filter(name.search, document.folded.split("\n"))])
    points += 2 if "this" in cues or "domain" in _cues(naming) else "domain" in cues
    points += ("trade" in cues) + 2 * ("sale" in cues)
    if points < OFFER - 2:
        return False
    reach = reach_of(document)
    has_own_mail = any(same_domain(mail, host) for mail in reach.mail_hosts)
    points += -1 if has_own_mail else _has_outside_owner(reach) * (1 + (is_all_it_says and bool(reach.mail_hosts)))
    return points >= OFFER and len(reach.own_pages) <= MAX_OWN_PAGES


def is_hosts_page(document: Document, site: str) -> bool:
    """A page that leads nowhere in the site, is not about its name, and is signed by a provider."""
    cues = _cues(" . ".join([document.title[:300], document.text]))
    if "provider" not in cues and "absent" not in cues:
        return False
    reach = reach_of(document)
    own = host_of(document.url)
    if reach.own_pages or is_about(document, site) or any(same_domain(mail, own) for mail in reach.mail_hosts):
        return False
    lines = [*headline(document), *(line.text for line in document.lines if line.zone == "main")]
    says_absent = any({"absent", "web"} <= _cues(line) for line in lines[:6])
    if says_absent:
        title = compact(document.title[:300])
        is_signed = any(compact(name_of(host)) in title for host in reach.other_hosts + reach.mail_hosts)
        return "provider" in cues or (is_signed and _has_outside_owner(reach))
    leads_to_one = len(set(reach.other_hosts)) == 1 and len(reach.other_hosts) >= 3
    return "provider" in cues and (
        leads_to_one or ("provider" in _cues(" . ".join(lines[:2])) and _has_outside_owner(reach))
    )


def _cues(text: str) -> set[str]:
    return {group for group, _ in _find(text)}


def _has_outside_owner(reach: Reach) -> bool:
    """Whether its mail, or else all its links, lead to one other firm."""
    mails = [host for host in reach.mail_hosts if host not in _FREEMAIL]
    return bool(mails) or (not reach.mail_hosts and len(set(reach.other_hosts)) == 1)
