"""Cuts an entry's detail page down to the part that is about the entry.

An entry is one company in a directory's list, and a card is the elements that show it there or on another entry's page.
A wrapper is a set of selectors for one directory.
"""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, takewhile

from lxml import etree

from ....extraction.candidates.names.legal import core_name, same_name
from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ....text import fold, words
from ..elements import HEADINGS, class_and_id, is_own_url, link_url, pattern, url_folder
from ..recognition.outline import NAVIGATION, TAG_PROMINENCE
from ..recognition.repeats import spans_from
from ..wrapper import Wrapper, select_elements, select_values
from .entry import Entry

TITLE_EXTRA = 80  # characters that a title may have beyond twice the length of the name


@dataclass(slots=True)
class Detail:
    """The part of a detail page that is about its entry."""

    document: Document
    name: str
    scope: Element  # a copy of the page without other entries, menus and the footer
    selected: dict[str, list[str]]  # what the wrapper's selectors matched, by field
    is_stale: bool  # the wrapper's selectors for a detail page did not match


def read_detail(document: Document, entry: Entry, wrapper: Wrapper, other_links: set[str]) -> Detail | None:
    """Returns the part of the page that is about the entry, or None for a page such as a login form.

    `other_links` holds the detail links of the list's entries.
    """
    selectors = dict(wrapper.detail)
    scopes = [scope for selector in selectors.pop("scope", ()) for scope in select_elements(document.root, selector)]
    selected = {name: select_values(document, [document.root], name, chosen) for name, chosen in selectors.items()}
    name = next(iter(selected.get("name", ())), entry.name)
    if scopes:
        return Detail(document, name, deepcopy(scopes[0]), selected, is_stale=False)
    root = deepcopy(document.root)
    etree.strip_elements(root, "head", "style", "template", with_tail=False)
    if (title := _title(document, root, name)) is None:
        return None
    kept = {title, *title.iterancestors()}
    links = {link: url for link in root.iter("a") if (url := _other_entry(document, link, wrapper, other_links))}
    others = {*_cards_around(document, links, kept), *_other_sections(document, root, kept)}
    for element in {*others, *filter(_is_navigation, root.iter("*"))} - kept:
        element.clear(keep_tail=element not in others)
    is_stale = "scope" in wrapper.detail or (bool(selected) and not any(selected.values()))
    return Detail(document, name or visible_text(document, title), root, selected, is_stale)


def _title(document: Document, root: Element, name: str) -> Element | None:
    """Returns the element that shows the entry's name or, if the name is unknown, the first `h1`."""
    if not name:
        return next(root.iter("h1"), None)
    wanted = set(words(core_name(name)))
    plain = (element for element in root.iter("*") if not len(element) and element.tag not in ("a", "script"))
    for element in chain(root.iter("h1"), root.iter("h2", "h3", "h4"), plain):
        text = visible_text(document, element)
        if 0 < len(text) < 2 * len(name) + TITLE_EXTRA and (wanted <= set(words(text)) or same_name(text, name)):
            return element
    return None


def _is_navigation(element: Element) -> bool:
    # A side column stays, since an entry's contacts often stand in one.
    is_named = pattern("markup", "navigation").search(class_and_id(element).lower().strip())
    return bool(is_named) or TAG_PROMINENCE.get(str(element.tag)) == NAVIGATION


def _other_entry(document: Document, link: Element, wrapper: Wrapper, known: set[str]) -> str | None:
    """Returns the link's URL if it leads to another entry's detail page, and otherwise None.

    `known` holds the detail links of the list's entries. A link that begins with "next" or "back" does not count.
    """
    url = link_url(document, link.get("href"))
    if (
        not url
        or url == document.url
        or not is_own_url(document, url)
        or pattern("text", "step").search(fold(visible_text(document, link)))
    ):
        return None
    if wrapper.entry_url:
        return url if wrapper.entry_number(url) not in (None, wrapper.entry_number(document.url)) else None
    return url if url in known or url_folder(url) == url_folder(document.url) != "" else None


def _cards_around(document: Document, links: dict[Element, str], kept: set[Element]) -> list[Element]:
    """Returns the elements of the other entries' cards, given the links to those entries.

    A card is the largest element that links to only one entry, with the siblings that belong to it. No card includes an
    element of `kept`.
    """
    leads_to: dict[Element | None, str | None] = {}
    for link, url in links.items():
        for element in takewhile(lambda element: element not in kept, [link, *link.iterancestors()]):
            leads_to[element] = url if leads_to.get(element, url) == url else None
    by_parent = defaultdict(list)
    for card, target in leads_to.items():
        if target and card is not None and not leads_to.get(card.getparent()):
            by_parent[card.getparent()].append(card)
    found = []
    for cards in by_parent.values():
        if len(cards) > 1 or cards[0].tag in HEADINGS:
            found += [element for span in spans_from(cards) for element in span]
        # A lone link in the middle of a box is more often the entry's own category than a neighbour's title.
        elif any(
            visible_text(document, cards[0]).startswith(visible_text(document, link))
            for link in cards[0].iter("a")
            if link in links
        ):
            found += cards
    return found


def _other_sections(document: Document, root: Element, kept: set[Element]) -> list[Element]:
    """Returns the headings such as "Similar companies" that are not in `kept`, and the elements under them."""
    found = []
    for heading in root.iter(*HEADINGS):
        if heading not in kept and pattern("text", "others").search(fold(visible_text(document, heading))):
            top = heading
            while top.getnext() is None and (parent := top.getparent()) is not None and parent not in kept:
                top = parent
            found.append(top)
            for sibling in top.itersiblings("*"):
                if sibling.tag in HEADINGS and str(sibling.tag) <= str(heading.tag):
                    break
                found.append(sibling)
    return found
