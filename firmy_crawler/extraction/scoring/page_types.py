"""Tells home, contact, about, terms and privacy pages apart, by terms weighted by where they stand."""

from urllib.parse import unquote, urlsplit

from ...vocabulary import phrase_finder
from ..lexicon import lexicon
from ..reading.document import Document

PAGE_TYPES = ("home", "contact", "about", "terms", "privacy", "other")
_TYPES = lexicon("page_types")
_find = phrase_finder(_TYPES["terms"])


def _last_segment(address: str) -> str:
    return address.partition("#")[0].removesuffix("index.html").rstrip("/").rpartition("/")[2]


def set_page_types(documents: list[Document]) -> None:
    """The first document is the home page, whose links name the others."""
    if not documents:
        return
    documents[0].kind = "home"
    link_texts = (
        {_last_segment(link.href): link.text for link in documents[0].links if link.text} if documents[1:] else {}
    )
    for document in documents[1:]:
        address = urlsplit(document.url)
        heading = next((line.text for line in document.lines if line.is_heading and line.zone != "nav"), "")
        places = {
            "url": unquote(f"{address.path} {address.query}"),
            "link": link_texts.get(_last_segment(document.url), ""),
            "title": document.title,
            "heading": heading[:120],
            "schema": " ".join(document.schema_types[:20]),
        }
        scores = {"other": _TYPES["threshold"]}
        for place, text in places.items():
            for kind in {kind for kind, _ in _find(text)}:
                scores[kind] = scores.get(kind, 0) + _TYPES["weights"][place]
        document.kind = max(sorted(scores, reverse=True), key=scores.__getitem__)
