"""A directory page's tree, and the few things that every part of this package reads from its elements."""

import re
from dataclasses import dataclass
from functools import cache
from typing import cast
from urllib.parse import urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from ...domains import registered_domain
from ...vocabulary import vocabulary

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
UNSEEN_TAGS = frozenset({"script", "style", "noscript", "template", "svg", "select", "iframe", "head"})


@dataclass(slots=True)
class Tree:
    url: str
    base_url: str
    root: HtmlElement

    def clickables(self) -> list[HtmlElement]:
        return list(self.root.iter("a", "button"))

    def owns(self, url: str) -> bool:
        """Whether an address is the directory's, on any of its subdomains."""
        one, other = (urlsplit(address).netloc.lower().removeprefix("www.") for address in (self.url, url))
        if one == other or one.split(".")[-2:] != other.split(".")[-2:]:
            return one == other
        return registered_domain(one) == registered_domain(other)

    def resolve(self, href: str | None) -> str | None:
        """The web address that a link leads to; None for a script, an anchor, another scheme or nonsense."""
        href = (href or "").strip()
        if not href or href.startswith(("#", "javascript:")):
            return None
        try:
            url = href if href.startswith(("http://", "https://")) else urljoin(self.base_url, href)
            parts = urlsplit(url)
        except ValueError:
            return None
        return url.partition("#")[0] if parts.scheme in ("http", "https") and parts.hostname else None


def parse(url: str, html: str) -> Tree:
    """Parses as parsel does and removes nothing, so that users' selectors and labels line up with Scrapy's own."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    # lxml.html would choose each element's class in Python, at every access.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    root = etree.fromstring(html.strip().replace("\0", "").encode("utf-8", "replace"), parser)
    tree = Tree(url, url, cast(HtmlElement, parser.makeelement("html") if root is None else root))
    base = tree.root.find("head/base[@href]")
    if base is not None:
        tree.base_url = tree.resolve(base.get("href")) or url
    return tree


def text_of(element: HtmlElement) -> str:
    """The visible text, with a space wherever an element starts or ends."""
    if not len(element):
        return " ".join((element.text or "").split())
    pieces = []
    walk = etree.iterwalk(element, events=("start", "end", "comment"))
    for event, node in walk:
        if event != "start":
            pieces.append(node.tail if node is not element else None)
        elif node.tag in UNSEEN_TAGS:
            walk.skip_subtree()
        else:
            pieces.append(node.text)
    return " ".join(" ".join(filter(None, pieces)).split())


def names_of(element: HtmlElement) -> str:
    """What the page's author calls an element."""
    return f"{element.get('class', '')} {element.get('id', '')}"


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    return re.compile(vocabulary("records", __package__)[table][name])
