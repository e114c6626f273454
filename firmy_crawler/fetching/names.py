"""Tests whether a page belongs to the firm that a domain is named after, and finds where its links lead.

`site` is a site's id, such as `penzion-lipa.cz`, and the site's name is the first label of its host. Folded text is in
lower case and without diacritics. An IČO is a Czech company's registration number.
"""

import re
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise

from ..domains import host_of, is_social, same_domain
from ..extraction.reading.document import Document
from ..text import compact, fold, words

# Lengths of text, in characters.
SHORTEST_NAME = 4  # A shorter name counts only as a whole word.
MAX_HEADLINE = 300  # of a title, a heading or a line of the footer
TINY_CONTENT = 300
SHORT_TEXT = 1500  # A longer page may list other firms' e-mail addresses in its content.
SHORT_PAGE = 2500  # A longer page may well talk about domains for sale.
HOLDER_DISTANCE = 100  # before an IČO, in which its holder is named

MAX_LINKS = 300
MAX_OWN_MAIL_HOSTS = 2
FIRST_ICOS = 3
# An IČO with its label. The pattern starts with a letter and not with \b, which makes the search faster.
LABELLED_ICO = re.compile(r"i(?<![a-z]i)(?:co?|dentifikacni cislo)(?![a-z])[^0-9]{0,30}[0-9][0-9\s]{5}")
PHONE = re.compile(r"\d{3} ?\d{2} ?\d ?\d{3}")
_MAIL_HOST = re.compile(r"@([a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,5})")


class PageClues:
    """What one page shows of its subject and its owner, compared with the site that it is expected to belong to."""

    def __init__(self, document: Document, site: str) -> None:
        """Takes the page's title, heading and main content from `document`, and notes whether the page is short."""
        self.document = document
        self.site = site
        self.title, self.heading = self.headlines = headline(document)
        self.content = [line.text for line in document.lines if line.zone == "main"]  # Menus and footers are omitted.
        self.is_short = len(document.text) < SHORT_PAGE
        self.is_tiny = sum(map(len, self.content)) < TINY_CONTENT

    @cached_property
    def _link_urls(self) -> list[str]:
        """The URLs of the page's links, except to social networks. `document.links` would omit a shared menu."""
        links = islice(self.document.root.iter("a", "area"), MAX_LINKS)
        return [url for link in links if (url := self.document.resolve(link.get("href", ""))) and not is_social(url)]

    @cached_property
    def own_pages(self) -> set[str]:
        """The URLs that the page links to on its own domain, other than itself and the home page."""
        own = {url for url in self._link_urls if same_domain(host_of(url), host_of(self.document.url))}
        return {url for url in own if url != self.document.url and url.split("/", 3)[3]}

    @cached_property
    def other_hosts(self) -> list[str]:
        """The host of each of the page's links to another domain."""
        hosts = (host_of(url).removeprefix("www.") for url in self._link_urls)
        return [host for host in hosts if not same_domain(host, host_of(self.document.url))]

    @cached_property
    def mail_hosts(self) -> list[str]:
        """The domain of each e-mail address on the page."""
        return _MAIL_HOST.findall(self.document.folded)

    def has_own_mail(self) -> bool:
        """Returns whether any e-mail address on the page is at the domain that the page came from."""
        return any(same_domain(host, host_of(self.document.url)) for host in self.mail_hosts)

    def has_ico_in_content(self) -> bool:
        """Returns whether an IČO is part of the page's content, and not only of its footer."""
        return bool(LABELLED_ICO.search(fold("\n".join(self.content))))

    def is_about_site(self) -> bool:
        """Returns whether the title or heading has the site's name, or the owner's e-mail is at the site's domain.

        The domain itself in a title or heading does not count, since any server can repeat the requested domain.
        """
        heads = " ".join([*self.headlines, self.document.meta.get("og:site_name", "")[:MAX_HEADLINE]])
        heads = fold(heads).replace(readable_host(self.site), " ")
        name, parts = compact(name_of(self.site)), set(words(name_of(self.site)))
        is_named = (len(name) >= SHORTEST_NAME and name in compact(heads)) or parts <= set(words(heads))
        return is_named or self.has_mail_at_site()

    def has_mail_at_site(self) -> bool:
        """Returns whether the page's owner has an e-mail address at the site's domain.

        A page with many mail domains, and the main content of a long page, may list other firms, so they do not count.
        """
        is_short, host = len(self.document.text) < SHORT_TEXT, host_part(self.site)
        lines = [line.text.lower() for line in self.document.lines if is_short or line.zone != "main"]
        found = set(_MAIL_HOST.findall("\n".join(lines)))
        is_at_site = any(same_domain(mail, host) and len(mail) >= len(host) for mail in found)
        return is_at_site and len(found) <= MAX_OWN_MAIL_HOSTS

    def has_own_ico(self) -> bool:
        """Returns whether one of the page's first IČOs follows a company name that matches the site's name."""
        icos = islice(LABELLED_ICO.finditer(self.document.folded), FIRST_ICOS)
        return any(follows_name(self.document, ico.start(), self.site) for ico in icos)


def host_part(site: str) -> str:
    """Returns a site's id without its path and port."""
    return site.partition("/")[0].partition(":")[0]


def readable_host(site: str) -> str:
    """Returns the site's host, decoded from punycode and without diacritics: `lipa.cz` for `xn--lpa-rma.cz`."""
    host = host_part(site)
    with suppress(UnicodeError):
        return fold(host.encode().decode("idna")) if "xn--" in host else host
    return host


def name_of(site: str) -> str:
    """Returns the site's name: `penzion-lipa` for `penzion-lipa.cz`, and for `penzion-lipa.portal.cz` too."""
    return readable_host(site).partition(".")[0]


def headline(document: Document) -> list[str]:
    """Returns the page's title and its first heading."""
    heading = next((line.text for line in document.lines if line.is_heading and line.zone in ("main", "header")), "")
    return [document.title[:MAX_HEADLINE], heading[:MAX_HEADLINE]]


def follows_name(document: Document, position: int, site: str) -> bool:
    """Returns whether the capitalised words just before `position` in the page's text match the site's name.

    They match if one word is part of the site's name, as "Lípa" is of `penzion-lipa`, or if the initials of two
    adjacent words start a part of that name, as "Jan Novák" does `jn-stavby`.
    """
    before = document.text[max(0, position - HOLDER_DISTANCE) : position]
    names = [compact(word) for word in before.split() if word[0].isupper() and "." not in word[:-1]]
    names, parts = [name for name in names if len(name) > 2], words(name_of(site))
    if any(name in parts or (len(name) >= SHORTEST_NAME and name in "".join(parts)) for name in names):
        return True
    # Two letters that start a pronounceable word are not taken for initials.
    initials = {part[:2] for part in parts if len(part) == 2 or part[1:2] not in "aeiouyrlh"}
    return any(first[0] + last[0] in initials for first, last in pairwise(names))
