"""Whether a page is about a domain's name, and where its links lead."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise

from ...domains import host_of, is_social, same_domain
from ...extraction.reading.document import Document
from ...text import compact, fold, words

SHORTEST_NAME = 4  # letters; a shorter one must stand as a word
MAX_LINKS = 300
SIGNATURE = 100  # characters before an IČO, in which its holder is named
# Starts with a letter and not with \b, which lets the search skip ahead.
IDENTIFIER = re.compile(r"i(?<![a-z]i)(?:co?|dentifikacni cislo)(?![a-z])[^0-9]{0,30}[0-9][0-9\s]{5}")
_IMPRINT = re.compile(r"©|\b(?:s\. ?r\. ?o|a\. ?s)\b")
_MAIL_HOST = re.compile(r"@([a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,5})")


def host_part(site: str) -> str:
    return site.partition("/")[0].partition(":")[0]


def name_of(site: str) -> str:
    """`penzion-lipa` for `penzion-lipa.cz`, and for `penzion-lipa.portal.cz` too."""
    return readable(host_part(site)).partition(".")[0]


def readable(host: str) -> str:
    """As folded text has it: `lipa.cz` for `xn--lpa-rma.cz`."""
    with suppress(UnicodeError):
        return fold(host.encode().decode("idna")) if "xn--" in host else host
    return host


def headline(document: Document) -> list[str]:
    """The title and the first heading of the content."""
    heading = next((line.text for line in document.lines if line.is_heading and line.zone in ("main", "header")), "")
    return [document.title[:300], heading[:300]]


def is_about(document: Document, site: str) -> bool:
    """Whether the page goes by the site's name or has its mail there. A server can echo the bare domain by itself."""
    host = host_part(site)
    if has_mail_at(document, site):
        return True
    heads = " ".join([*headline(document), document.meta.get("og:site_name", "")[:300]])
    heads = fold(heads).replace(readable(host), " ")
    name, parts = compact(name_of(site)), words(name_of(site))
    return (len(name) >= SHORTEST_NAME and name in compact(heads)) or set(parts) <= set(words(heads))


def has_mail_at(document: Document, site: str) -> bool:
    host = host_part(site)
    return any(same_domain(found, host) and len(found) >= len(host) for found in _own_mail_hosts(document))


def has_imprint_of(document: Document, site: str) -> bool:
    """Whether the firm or the copyright in its footer has the site's whole name."""
    name = compact(name_of(site))
    lines = (line.text for line in document.lines if line.zone == "footer" and len(line.text) < 300)
    return len(name) > SHORTEST_NAME and any(_IMPRINT.search(line) and name in compact(line) for line in lines)


def is_signed_by(document: Document, site: str) -> bool:
    """Whether one of its first IČOs follows a name that the site's name is made from."""
    return any(signs_as(document, match.start(), site) for match in islice(IDENTIFIER.finditer(document.folded), 3))


def signs_as(document: Document, position: int, site: str) -> bool:
    """Whether the proper names before a position share a word with the site's name, or give its initials."""
    before = document.text[max(0, position - SIGNATURE) : position]
    names = [compact(word) for word in before.split() if word[0].isupper() and "." not in word[:-1]]
    names, parts = [name for name in names if len(name) > 2], words(name_of(site))
    return any(name in parts or (len(name) >= SHORTEST_NAME and name in "".join(parts)) for name in names) or any(
        part.startswith(first[0] + last[0]) and (len(part) == 2 or part[1] not in "aeiouyrlh")  # not just a syllable
        for first, last in pairwise(names)
        for part in parts
    )


def _own_mail_hosts(document: Document) -> list[str]:
    """A long page may list other firms' addresses in its content."""
    is_short = len(document.text) < 1500
    lines = [line.text.lower() for line in document.lines if "@" in line.text and (is_short or line.zone != "main")]
    hosts = set(_MAIL_HOST.findall("\n".join(lines)))
    return list(hosts) if len(hosts) <= 2 else []


@dataclass(slots=True)
class Reach:
    """Where a page leads."""

    own_pages: set[str] = field(default_factory=set)  # other than itself and the home page
    other_hosts: list[str] = field(default_factory=list)  # once for each link
    mail_hosts: list[str] = field(default_factory=list)
    has_own_mail: bool = False


def reach_of(document: Document) -> Reach:
    """From the tree, since a page's own list of links leaves out the menus that it shares with the home page."""
    reach, host = Reach(mail_hosts=_MAIL_HOST.findall(document.folded)), host_of(document.url)
    reach.has_own_mail = any(same_domain(mail, host) for mail in reach.mail_hosts)
    for link in islice(document.root.iter("a", "area"), MAX_LINKS):
        url = document.resolve(link.get("href", ""))
        if not url or is_social(url):
            continue
        if not same_domain(host_of(url), host):
            reach.other_hosts.append(host_of(url).removeprefix("www."))
        elif url != document.url and url.split("/", 3)[3]:
            reach.own_pages.add(url)
    return reach
