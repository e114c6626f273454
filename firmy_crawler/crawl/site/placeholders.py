"""Recognises pages that stand in the place of a site. Their contacts are a registrar's or a speculator's."""

from ...extraction.reading.document import Document
from ...text import words
from ...vocabulary import phrase_finder, vocabulary
from ..failures import Blocked, NoWebsite

SHORT_PAGE = 2500  # characters; a longer page may well talk about domains for sale

_KINDS = vocabulary("placeholders", __package__)
_TITLES = {title: kind for kind, entry in _KINDS.items() for title in entry.get("titles", ())}
_find = phrase_finder({kind: entry["phrases"] for kind, entry in _KINDS.items()})


def reject_placeholder(document: Document) -> None:
    title = document.title[:SHORT_PAGE]
    heading = next((line.text for line in document.lines if line.is_heading), "")
    found = _find(f"{title} {document.text if len(document.text) < SHORT_PAGE else heading[:SHORT_PAGE]}")
    if kind := found[0][0] if found else _TITLES.get(" ".join(words(title))):
        raise (Blocked if kind == "challenge" else NoWebsite)(_KINDS[kind]["detail"])
