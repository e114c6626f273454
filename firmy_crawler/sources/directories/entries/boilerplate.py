"""Finds a directory's own contacts, so that they are not taken for those of the companies (entries) that it lists.

Such a contact stands outside the list or with nearly every entry. A card is the elements that show one entry.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from lxml import etree

from ....extraction.candidates.names.legal import core_name
from ....extraction.reading.document import Document, Element
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import squeeze, words
from ..elements import EntryElements

MAY_BE_CONTACT = re.compile(r"[@.0-9](?:(?<=\w@)\w|(?<=www\.)|(?<=\d)\d\d ?\d{3} ?\d\d|(?<=[^\W\d]{3} \d))")
OPENING_HOURS = re.compile(r"\d[:.]\d\d ?[-–]")
SHORTEST_CONTACT = 8  # characters
COMPARED_ENTRIES = 50
NEARLY_ALL = 0.75


class Boilerplate:
    """Finds the contacts that the cards, or the detail pages, of unrelated entries have in common."""

    def __init__(self, least_entries: int) -> None:
        """`least_entries` is how many entries must show a contact before it can count as the directory's."""
        self._least_entries = least_entries
        self._count = 0
        # For each contact, the words in the name of each entry that shows it.
        self._names_by_contact: defaultdict[str, list[set[str]]] = defaultdict(list)

    def learn(self, name: str, elements: EntryElements) -> None:
        """Records the contacts that are shown with the entry of this name."""
        if self._count < COMPARED_ENTRIES:
            self._count += 1
            name_words = set(words(core_name(name)))
            for contact in {contact for element in elements for contact in _contacts(element, ())}:
                self._names_by_contact[contact].append(name_words)

    def contacts(self) -> set[str]:
        """Returns the contacts that were shown with nearly every entry, and so are the directory's own."""
        # The branches of a chain share a site and a phone too, but their names have a word in common.
        enough = max(self._least_entries, NEARLY_ALL * self._count)
        return {
            text
            for text, names in self._names_by_contact.items()
            if len(names) >= enough and not set.intersection(*names)
        }


def contacts_around(document: Document, cards: Iterable[EntryElements]) -> set[str]:
    """Returns the contacts that the page shows outside the cards."""
    return set(_contacts(document.root, {element for card in cards for element in card}))


def erase(root: Element, contacts: Container[str]) -> None:
    """Blanks, in place, each text under `root` that is in `contacts`, and the attributes of each link to one."""
    for element in root.iter():
        if squeeze(element.text or "") in contacts:
            element.text = ""
        if squeeze(element.tail or "") in contacts:
            element.tail = ""
        if element.tag == "a" and element.get("href", "").strip() in contacts:
            element.attrib.clear()


def _contacts(root: Element, skipped: Container[Element]) -> Iterator[str]:
    """Yields the texts and link targets that may hold a phone, an e-mail, a street, a site or an identifier.

    The elements in `skipped` are left out with everything inside them.
    """
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element in skipped or element.tag in UNSEEN_TAGS:
            walk.skip_subtree()
            continue
        for text in (element.text, element.tail):
            if (
                text
                and len(text) >= SHORTEST_CONTACT
                and MAY_BE_CONTACT.search(text)
                and not OPENING_HOURS.search(text)
            ):
                yield squeeze(text)
        if element.tag == "a" and ":" in (href := element.get("href", "").strip()):
            yield href
