"""Derives a wrapper's selectors from the entries that were recognised on a page.

A wrapper is a set of selectors for one directory. A card is the element, or run of siblings, that shows one entry.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from ...extraction.reading.document import Document, Element
from .elements import EntryElements, link_url, pattern
from .entries.entry import Entry
from .entries.websites import listed_website
from .recognition.repeats import spans_from
from .wrapper import Selectors, select_elements, select_values

STABLE_NAME = re.compile(
    r"[A-Za-z][A-Za-z_-]*"
)  # A class or id with a digit tends to vary between entries or releases.
COMPARED_ENTRIES = 30
MOST_STEPS = 8  # in the selector of an entry
MOST_TRIED = 8  # selectors for one field


def entry_selector(document: Document, cards: list[EntryElements]) -> str | None:
    """Returns the CSS selector that matches all the cards and the fewest other elements, if there is one."""
    heads = [card[0] for card in cards]
    if heads[0].getroottree().getroot() is not document.root:  # Entries made of plain lines have no elements.
        return None
    wanted = set(heads)
    best, fewest = None, len(heads) // 4 + 2  # The selector must match fewer other elements than this.
    for selector in _head_selectors(heads):
        found = select_elements(document.root, selector)
        if wanted <= set(found) and (extra := len(found) - len(heads)) < fewest:
            if len(cards[0]) == 1 or spans_from(found)[found.index(heads[0])] == cards[0]:
                best, fewest = selector, extra
            if not fewest:
                break
    return best


def card_selectors(document: Document, entries: list[Entry]) -> Selectors:
    """Returns selectors for the name, link and website. Each must give the recognised value in every card.

    A field with no such selector is left out. Only the first COMPARED_ENTRIES cards are compared.
    """
    entries = entries[:COMPARED_ENTRIES]
    links = [(entry, link) for entry in entries for element in entry.elements for link in element.iter("a")]
    readers: dict[str, Callable[[str], str | None]] = {
        "name": str,
        "link": partial(link_url, document),
        "website": lambda href: listed_website(document, href),
    }
    selectors = {}
    for name, read in readers.items():
        holders = [
            link for entry, link in links if getattr(entry, name) and read(link.get("href", "")) == getattr(entry, name)
        ]
        if name == "name":
            holders = [entry.title.element for entry in entries if entry.title]
        for selector, _ in Counter(choice for holder in holders for choice in _part_selectors(holder)).most_common(
            MOST_TRIED
        ):
            values = (
                next(map(read, select_values(document, entry.elements, name, [selector])), None) for entry in entries
            )
            if all(value == getattr(entry, name) for value, entry in zip(values, entries, strict=True)):
                selectors[name] = [selector]
                break
    return selectors


def _head_selectors(heads: list[Element]) -> Iterator[str]:
    """Yields selectors for the cards' first elements, adding one ancestor to the path at a time.

    A path with no class or id is skipped unless it begins at `body`, `main`, `table` or `dl`, because other pages use
    the same tags for other things.
    """
    steps: list[str] = []
    level = heads
    while level and len(steps) < MOST_STEPS:
        steps.insert(0, _step(level))
        if re.search(r"[.#]", path := " > ".join(steps)) or steps[0] in ("body", "main", "table", "dl"):
            yield path
            if heads[0].tag == "tr":
                yield f"{path}:has(> td:nth-child({len(heads[0].findall('*'))}))"
            for inner in islice(heads[0].iterdescendants("*"), 3):
                yield f"{path}:has({_step([inner])})"
        level = list({parent: None for element in level if (parent := element.getparent()) is not None})


def _part_selectors(element: Element) -> Iterator[str]:
    """Yields selectors for an element inside a card: by itself, by its parent and by its table column."""
    yield (own := _step([element]))
    for ancestor in islice(element.iterancestors(), 1):
        yield f"{_step([ancestor])} > {own}"
    for cell in islice((node for node in [element, *element.iterancestors()] if node.tag in ("td", "th")), 1):
        yield f"{cell.tag!s}:nth-child({len(list(cell.itersiblings('*', preceding=True))) + 1})"


def _step(elements: list[Element]) -> str:
    """Returns one step of a selector: the elements' tag, with an id or a class that all of them have."""
    first = elements[0]
    tag = str(first.tag) if re.fullmatch(r"[a-z][a-z0-9-]*", str(first.tag)) else "*"
    if len(elements) == 1 and STABLE_NAME.fullmatch(first.get("id", "")):
        return f"{tag}#{first.get('id')}"
    for name in first.get("class", "").split():
        is_stable = STABLE_NAME.fullmatch(name) and not pattern("markup", "variant").search(name.lower())
        if is_stable and all(name in element.get("class", "").split() for element in elements):
            return f"{tag}.{name}"
    return tag
