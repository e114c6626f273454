"""Tells the directory's own contacts from its entries': they stand outside the list, or with nearly every entry."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from lxml import etree

from ....extraction.candidates.names.legal import core_name
from ....extraction.reading.document import Document, Element
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import squeeze, words
from ..elements import EntryElements

CONTACT = re.compile(r"[@.0-9](?:(?<=\w@)\w|(?<=www\.)|(?<=\d)\d\d ?\d{3} ?\d\d|(?<=[^\W\d]{3} \d))")
TIME = re.compile(r"\d[:.]\d\d ?[-–]")
SAMPLE = 50
NEARLY_ALL = 0.75


class Boilerplate:
    """What the cards, or the detail pages, of unrelated entries have in common."""

    def __init__(self, least: int) -> None:
        self._least = least
        self._count = 0
        self._holders: defaultdict[str, list[set[str]]] = defaultdict(list)  # the words of each one's name

    def learn(self, name: str, span: EntryElements) -> None:
        if self._count < SAMPLE:
            self._count += 1
            name_words = set(words(core_name(name)))
            for contact in {contact for element in span for contact in _contacts(element, ())}:
                self._holders[contact].append(name_words)

    def contacts(self) -> set[str]:
        # The branches of a chain do share a site and a phone, but also a word of their name.
        enough = max(self._least, NEARLY_ALL * self._count)
        return {text for text, names in self._holders.items() if len(names) >= enough and not set.intersection(*names)}


def contacts_around(document: Document, spans: Iterable[EntryElements]) -> set[str]:
    return set(_contacts(document.root, {element for span in spans for element in span}))


def erase(root: Element, contacts: Container[str]) -> None:
    for element in root.iter():
        if squeeze(element.text or "") in contacts:
            element.text = ""
        if squeeze(element.tail or "") in contacts:
            element.tail = ""
        if element.tag == "a" and element.get("href", "").strip() in contacts:
            element.attrib.clear()


def _contacts(root: Element, skipped: Container[Element]) -> Iterator[str]:
    """Texts and links that may hold a phone, an e-mail, a street, a site or an identifier."""
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element in skipped or element.tag in UNSEEN_TAGS:
            walk.skip_subtree()
            continue
        for text in (element.text, element.tail):
            if text and len(text) > 7 and CONTACT.search(text) and not TIME.search(text):
                yield squeeze(text)
        if element.tag == "a" and ":" in (href := element.get("href", "").strip()):
            yield href
