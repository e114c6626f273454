"""Cuts an entry's detail page down to the part that is about the entry."""

from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from ..extractors.names import core_name, same_name
from ..text import fold, words
from .cards import Entry
from .markup import HEADINGS, Tree, names_of, pattern, text_of
from .outline import TAG_PROMINENCE
from .wrappers import Wrapper, select_elements, select_values


@dataclass(slots=True)
class Detail:
    tree: Tree
    name: str
    scope: HtmlElement  # a copy, with no other entry and none of the page's furniture
    selected: dict[str, list[str]]
    is_stale: bool  # the wrapper has selectors for it, and they did not match


def read_detail(tree: Tree, entry: Entry, wrapper: Wrapper, other_links: set[str]) -> Detail | None:
    """None for a page that is not about the entry, such as a login form or an empty page sent as a success."""
    scopes = [scope for selector in wrapper.detail.get("scope", ()) for scope in select_elements(tree.root, selector)]
    selected = {
        name: select_values([tree.root], name, chosen) for name, chosen in wrapper.detail.items() if name != "scope"
    }
    name = next(iter(selected.get("name", ())), entry.name)
    if scopes:
        return Detail(tree, name, deepcopy(scopes[0]), selected, is_stale=False)
    root = deepcopy(tree.root)
    etree.strip_elements(root, "head", "script", "style", "template", with_tail=False)
    if (title := _title(root, name)) is None:
        return None
    name = name or text_of(title)
    kept = {title, *title.iterancestors()}
    for element in [
        *_furniture(root),
        *_other_entries(tree, root, kept, wrapper, other_links),
        *_other_sections(root, kept),
    ]:
        if element not in kept:
            element.clear(keep_tail=True)
    is_stale = "scope" in wrapper.detail or (bool(selected) and not any(selected.values()))
    return Detail(tree, name, root, selected, is_stale)


def _title(root: HtmlElement, name: str) -> HtmlElement | None:
    """The element that names the entry. With no name to go by, the page's first heading."""
    if not name:
        return next(root.iter("h1"), None)
    wanted = set(words(core_name(name)))
    for tags in (
        ["h1"],
        ["h2", "h3", "h4", "caption", "legend"],
        ["b", "strong", "th", "td", "dd", "span", "p", "div"],
    ):
        for element in root.iter(*tags):
            if (
                len(element) > 3
                or (element.tag not in HEADINGS and len(element))
                or next(element.iterancestors("a"), None) is not None
            ):
                continue
            text = text_of(element)
            if 0 < len(text) < 2 * len(name) + 80 and (wanted <= set(words(text)) or same_name(text, name)):
                return element
    return None


def _furniture(root: HtmlElement) -> list[HtmlElement]:
    # A side column stays, since an entry's contacts often stand in one.
    return [
        element
        for element in root.iter("*")
        if (element.tag in TAG_PROMINENCE and element.tag != "aside")
        or pattern("markup", "furniture").search(names_of(element).lower().strip())
    ]


def _other_entries(
    tree: Tree, root: HtmlElement, kept: set[HtmlElement], wrapper: Wrapper, known: set[str]
) -> list[HtmlElement]:
    """Around each link to another entry's page, the largest element that holds no other such link."""
    leads_to: dict[HtmlElement, str | None] = {}
    for link in root.iter("a"):
        url = tree.resolve(link.get("href"))
        if not url or url == tree.url or not tree.owns(url):
            continue
        number = wrapper.entry_number(url)
        if number != wrapper.entry_number(tree.url) if number else url in known or _is_sibling(url, tree.url):
            for element in [link, *link.iterancestors()]:
                if element not in kept:
                    leads_to[element] = url if leads_to.get(element, url) == url else None
    # One link alone, such as "next member", may share its box with the entry's own contacts.
    return [element for element, url in leads_to.items() if url and _is_card(element)]


def _is_card(element: HtmlElement) -> bool:
    link = next(element.iter("a"), element)
    return len(text_of(element)) < 600 and not pattern("text", "step").search(fold(text_of(link)))


def _is_sibling(url: str, own: str) -> bool:
    """Whether two addresses differ only in their last segment or in their query's values."""
    one, other = urlsplit(url), urlsplit(own)
    if other.query:
        return one.path == other.path and one.query.partition("=")[0] == other.query.partition("=")[0]
    folder, own_folder = (parts.path.rstrip("/").rpartition("/")[0] for parts in (one, other))
    return folder == own_folder != ""


def _other_sections(root: HtmlElement, kept: set[HtmlElement]) -> list[HtmlElement]:
    """A heading such as "Similar companies", with what it heads."""
    found = []
    for heading in root.iter(*HEADINGS):
        if heading not in kept and pattern("text", "others").search(fold(text_of(heading))):
            top = heading
            while top.getnext() is None and (parent := top.getparent()) is not None and parent not in kept:
                top = parent
            found.append(top)
            for sibling in top.itersiblings("*"):
                if sibling.tag in HEADINGS and str(sibling.tag) <= str(heading.tag):
                    break
                sibling.tail = None
                found.append(sibling)
            top.tail = None
    return found
