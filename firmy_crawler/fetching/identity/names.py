"""Tests whether a page belongs to the firm that a domain is named after, and finds where its links lead.

`site` is a site's id, such as `penzion-lipa.cz`, and the site's name is the first label of its host. Folded text is in
lower case and without diacritics. An IČO is a Czech company's registration number.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise

from ...domains import host_of, is_social, same_domain
from ...extraction.reading.document import Document
from ...text import compact, fold, words

SHORTEST_NAME = 4  # letters. A shorter name counts only as a whole word.
MAX_LINKS = 300
MAX_HEADLINE = 300  # characters of a title, a heading or a line of the footer
SHORT_TEXT = 1500  # characters. A longer page may list other firms' e-mail addresses in its content.
MAX_OWN_MAIL_HOSTS = 2
FIRST_ICOS = 3
HOLDER_DISTANCE = 100  # characters before an IČO, in which its holder is named
# An IČO with its label. The pattern starts with a letter and not with \b, which makes the search faster.
LABELLED_ICO = re.compile(r"i(?<![a-z]i)(?:co?|dentifikacni cislo)(?![a-z])[^0-9]{0,30}[0-9][0-9\s]{5}")
_IMPRINT = re.compile(r"©|\b(?:s\. ?r\. ?o|a\. ?s)\b")
_MAIL_HOST = re.compile(r"@([a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,5})")


def host_part(site: str) -> str:
    """Returns a site's id without its path and port."""
    return site.partition("/")[0].partition(":")[0]


def name_of(site: str) -> str:
    """Returns the site's name: `penzion-lipa` for `penzion-lipa.cz`, and for `penzion-lipa.portal.cz` too."""
    return readable(host_part(site)).partition(".")[0]


def readable(host: str) -> str:
    """Returns the host as it appears in folded text: `lipa.cz` for `xn--lpa-rma.cz`."""
    with suppress(UnicodeError):
        return fold(host.encode().decode("idna")) if "xn--" in host else host
    return host


def headline(document: Document) -> list[str]:
    """Returns the page's title and its first heading."""
    heading = next((line.text for line in document.lines if line.is_heading and line.zone in ("main", "header")), "")
    return [document.title[:MAX_HEADLINE], heading[:MAX_HEADLINE]]


def is_about(document: Document, site: str) -> bool:
    """Returns whether the page's headline has the site's name, or the page has an e-mail address at its domain.

    The bare domain in a headline does not count, since any server can echo it.
    """
    host = host_part(site)
    if has_mail_at(document, site):
        return True
    heads = " ".join([*headline(document), document.meta.get("og:site_name", "")[:MAX_HEADLINE]])
    heads = fold(heads).replace(readable(host), " ")
    name, parts = compact(name_of(site)), words(name_of(site))
    return (len(name) >= SHORTEST_NAME and name in compact(heads)) or set(parts) <= set(words(heads))


def has_mail_at(document: Document, site: str) -> bool:
    """Returns whether one of the page's own e-mail addresses is at the site's domain."""
    host = host_part(site)
    return any(same_domain(found, host) and len(found) >= len(host) for found in _own_mail_hosts(document))


def has_imprint_of(document: Document, site: str) -> bool:
    """Returns whether a legal name or a copyright line in the footer contains the site's whole name."""
    name = compact(name_of(site))
    lines = (line.text for line in document.lines if line.zone == "footer" and len(line.text) < MAX_HEADLINE)
    return len(name) > SHORTEST_NAME and any(_IMPRINT.search(line) and name in compact(line) for line in lines)


def is_signed_by(document: Document, site: str) -> bool:
    """Returns whether one of the page's first IČOs follows a name that the site's name is made from."""
    return any(
        signs_as(document, match.start(), site) for match in islice(LABELLED_ICO.finditer(document.folded), FIRST_ICOS)
    )


def signs_as(document: Document, position: int, site: str) -> bool:
    """Returns whether the capitalised words just before `position` in the page's text match the site's name.

    They match if one of them is part of that name, or if a part of it starts with the initials of two in a row.
    """
    before = document.text[max(0, position - HOLDER_DISTANCE) : position]
    names = [compact(word) for word in before.split() if word[0].isupper() and "." not in word[:-1]]
    names, parts = [name for name in names if len(name) > 2], words(name_of(site))
    return any(name in parts or (len(name) >= SHORTEST_NAME and name in "".join(parts)) for name in names) or any(
        part.startswith(first[0] + last[0])
        and (len(part) == 2 or part[1] not in "aeiouyrlh")  # initials, not a syllable
        for first, last in pairwise(names)
        for part in parts
    )


def _own_mail_hosts(document: Document) -> list[str]:
    """Returns the domains of the page's e-mail addresses, or none if there are too many to be its owner's.

    The main content of a long page is skipped, since it may list other firms.
    """
    is_short = len(document.text) < SHORT_TEXT
    lines = [line.text.lower() for line in document.lines if "@" in line.text and (is_short or line.zone != "main")]
    hosts = set(_MAIL_HOST.findall("\n".join(lines)))
    return list(hosts) if len(hosts) <= MAX_OWN_MAIL_HOSTS else []


@dataclass(slots=True)
class LinkTargets:
    """Where a page's links and e-mail addresses lead."""

    own_pages: set[str] = field(default_factory=set)  # other than itself and the home page
    other_hosts: list[str] = field(default_factory=list)  # once for each link
    mail_hosts: list[str] = field(default_factory=list)
    has_own_mail: bool = False


def link_targets(document: Document) -> LinkTargets:
    """Returns where the page leads. It reads the tree, since `document.links` omits menus shared with the home page."""
    targets, host = LinkTargets(mail_hosts=_MAIL_HOST.findall(document.folded)), host_of(document.url)
    targets.has_own_mail = any(same_domain(mail, host) for mail in targets.mail_hosts)
    for link in islice(document.root.iter("a", "area"), MAX_LINKS):
        url = document.resolve(link.get("href", ""))
        if not url or is_social(url):
            continue
        if not same_domain(host_of(url), host):
            targets.other_hosts.append(host_of(url).removeprefix("www."))
        elif url != document.url and url.split("/", 3)[3]:
            targets.own_pages.add(url)
    return targets
