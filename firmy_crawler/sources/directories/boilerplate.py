"""Leaves out what a directory shows with an entry but is not about it: its own contacts, its menus and other entries.

An entry is one company in the directory's list. The directory's own contacts stand outside the list, or with nearly
every entry.
"""

from collections import defaultdict
from collections.abc import Container
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, takewhile

from lxml import etree

from ...extraction.candidates.names.legal import core_name, same_name
from ...extraction.reading.document import Document, Element
from ...extraction.reading.page import visible_text
from ...text import fold, squeeze, words
from .elements import HEADINGS, MOST, class_and_id, is_own_url, link_url, pattern, url_folder
from .outline import NAVIGATION_TAGS, spans_from
from .wrapper import Wrapper, select_elements, select_values

COMPARED_ENTRIES, SHORTEST_CONTACT = 50, 8
TITLE_EXTRA = 80  # characters that a title may have beyond twice the length of the name


class Boilerplate:
    """Finds the contacts that the cards, or the detail pages, of at least `least_entries` unrelated entries share."""

    def __init__(self, least_entries: int) -> None:
        self._least_entries, self._count = least_entries, 0
        self._names: defaultdict[str, list[set[str]]] = defaultdict(list)  # by contact, the words of each entry's name

    def learn(self, name: str, elements: list[Element]) -> None:
        """Records the contacts in the elements that show the entry of this name."""
        if self._count < COMPARED_ENTRIES:
            self._count += 1
            for contact in set().union(*map(contacts_in, elements)):
                self._names[contact].append(set(words(core_name(name))))

    def contacts(self) -> set[str]:
        """Returns the contacts that were shown with nearly every entry, and so are the directory's own."""
        # The branches of a chain share a site and a phone too, but their names have a word in common.
        enough = max(self._least_entries, MOST * self._count)
        return {text for text, names in self._names.items() if len(names) >= enough and not set.intersection(*names)}


def contacts_in(root: Element, skipped: Container[Element] = ()) -> set[str]:
    """Returns the texts and link targets, outside the `skipped` elements, that may hold a contact or an identifier."""
    found: set[str] = set()
    for _, element in (walk := etree.iterwalk(root, events=("start",))):
        if element in skipped or element.tag in ("head", "script", "style"):
            walk.skip_subtree()
            continue
        for text in (element.text or "", element.tail or ""):
            is_possible = len(text) >= SHORTEST_CONTACT and pattern("contacts.possible").search(text)
            if is_possible and not pattern("contacts.opening_hours").search(text):
                found.add(squeeze(text))
        if element.tag == "a" and ":" in (href := element.get("href", "").strip()):
            found.add(href)
    return found


@dataclass(slots=True)
class Detail:
    """The part of a detail page that is about its entry."""

    document: Document
    name: str
    scope: Element  # a copy of the page without other entries, menus and the footer
    selected: dict[str, list[str]]  # what the wrapper's selectors matched, by field
    is_stale: bool  # the wrapper's selectors for a detail page did not match


def read_detail(document: Document, name: str, wrapper: Wrapper, detail_links: set[str]) -> Detail | None:
    """Returns the part of the page about the entry `name`, or None. `detail_links` are those of the whole list."""
    selectors = dict(wrapper.detail)
    scopes = [scope for selector in selectors.pop("scope", ()) for scope in select_elements(document.root, selector)]
    selected = {key: select_values(document, [document.root], key, chosen) for key, chosen in selectors.items()}
    name = next(iter(selected.get("name", ())), name)
    if scopes:
        return Detail(document, name, deepcopy(scopes[0]), selected, is_stale=False)
    root = deepcopy(document.root)
    etree.strip_elements(root, "head", "style", "template", with_tail=False)
    if (title := _find_title(document, root, name)) is None:
        return None
    kept = {title, *title.iterancestors()}
    links = {link: url for link in root.iter("a") if (url := _other_entry_url(document, link, wrapper, detail_links))}
    others = {*_cards_around(document, links, kept), *_other_sections(document, root, kept)}
    # A side column stays, since an entry's contacts often stand in one.
    menus = (
        e
        for e in root.iter("*")
        if e.tag in NAVIGATION_TAGS or pattern("markup.navigation").search(class_and_id(e).lower())
    )
    for element in {*others, *menus} - kept:
        element.clear(keep_tail=element not in others)
    is_stale = "scope" in wrapper.detail or (bool(selected) and not any(selected.values()))
    return Detail(document, name or visible_text(document, title), root, selected, is_stale)


def _find_title(document: Document, root: Element, name: str) -> Element | None:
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


def _other_entry_url(document: Document, link: Element, wrapper: Wrapper, detail_links: set[str]) -> str | None:
    """Returns the link's URL if it leads to another entry's detail page and does not say "next" or "back"."""
    url = link_url(document, link.get("href"))
    if not url or url == document.url or pattern("text.step").search(fold(visible_text(document, link))):
        return None
    if wrapper.entry_url:
        is_other = wrapper.entry_number(url) not in (None, wrapper.entry_number(document.url))
    else:
        is_other = url in detail_links or url_folder(url) == url_folder(document.url) != ""
    return url if is_other and is_own_url(document, url) else None


def _cards_around(document: Document, links: dict[Element, str], kept: set[Element]) -> list[Element]:
    """Returns the elements that show other entries on a detail page. `links` maps their links to URLs.

    Each is the largest element outside `kept` whose links lead to only one entry, or a sibling of that element.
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
        titles = tuple(visible_text(document, link) for link in cards[0].iter("a") if link in links)
        if len(cards) > 1 or cards[0].tag in HEADINGS:
            found += [element for span in spans_from(cards) for element in span]
        # A lone link in the middle of a box is more often the entry's own category than a neighbour's title.
        elif visible_text(document, cards[0]).startswith(titles):
            found += cards
    return found


def _other_sections(document: Document, root: Element, kept: set[Element]) -> list[Element]:
    """Returns the headings such as "Similar companies" that are not in `kept`, and the elements under them."""
    found = []
    for heading in root.iter(*HEADINGS):
        if heading not in kept and pattern("text.others").search(fold(visible_text(document, heading))):
            top = heading
            while top.getnext() is None and (parent := top.getparent()) is not None and parent not in kept:
                top = parent
            for element in [top, *top.itersiblings("*")]:
                if element is not top and element.tag in HEADINGS and str(element.tag) <= str(heading.tag):
                    break
                found.append(element)
    return found
