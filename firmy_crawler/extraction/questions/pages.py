"""Picks the link to each page that a question names. The crawl fetches it, and an answer is no only if it was read."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from ...domains import page_key, without_index_file
from ...items import Site
from ...text import words
from ..reading.document import Document, Link
from .phrases import is_negated, phrases_of
from .question import Question

MAX_LINKS = 4000  # of a page: its first and its last, where the menus are
MAX_OTHER_WORDS = 4  # in a link beside the page's name; a longer link leads to an article or a product
LEAST_TEXT = 150  # characters; a site with less is an empty shell that a script fills
MOST_TEXT = 390_000  # characters; of a longer page, the middle is not read


class NamedLinks:
    """The best link so far to each of the pages that the questions name."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._names = list(dict.fromkeys(name for question in questions for name in question.pages))
        self._best: dict[str, tuple[float, str]] = {}

    def add_page(self, document: Document, is_home: bool) -> None:
        links = document.links if self._names else []
        if len(links) > MAX_LINKS:
            links = links[: MAX_LINKS // 2] + links[-MAX_LINKS // 2 :]
        labels = [label for link in links for label in (_text_of(link), _last_part(link.href))]
        text = "\n".join(labels)
        for name in self._names:
            for _, start, end in phrases_of(*name.split("|")).find(text):
                index = text.count("\n", 0, start)
                link, others = links[index // 2], len(words(labels[index])) - len(words(text[start:end]))
                # The home page's own menu wins, then the link with the fewest other words, in its text before its URL.
                score = 10 * is_home + (link.zone != "main") - others - index % 2 / 2
                is_better = others <= MAX_OTHER_WORDS and score > self._best.get(name, (-100, ""))[0]
                if is_better and not is_negated(text, start) and (url := document.resolve(link.href)):
                    self._best[name] = score, url

    def urls(self, names: Iterable[str] | None = None) -> list[str]:
        """In the order of the questions, for all their pages unless `names` says which."""
        found = (self._best[name][1] for name in (self._names if names is None else names) if name in self._best)
        return list(dict.fromkeys(found))


def fully_read(site: Site, documents: list[Document]) -> set[str]:
    """The names of the questions for which every page that could hold the answer was read."""
    lengths = [len(document.text) for document in documents]
    if site.status != "ok" or sum(lengths) < LEAST_TEXT or max(lengths) > MOST_TEXT:
        return set()
    links = NamedLinks(site.questions)
    for document in documents:
        links.add_page(document, is_home=document is documents[0])
    read = _keys([*site.followed, *(document.url for document in documents)])
    return {question.name for question in site.questions if _keys(links.urls(question.pages)) <= read}


def _keys(urls: Iterable[str]) -> set[str]:
    return {page_key(unquote(url)) for url in urls}  # a saved page's URL may not be escaped


def _text_of(link: Link) -> str:
    element = link.element
    text = link.text or element.get("title") or element.get("aria-label")
    return " ".join((text or next((image.get("alt", "") for image in element.iter("img")), ""))[:300].split())


def _last_part(href: str) -> str:
    address, _, query = unquote(href[:300].partition("#")[0]).partition("?")
    name = without_index_file(re.sub("^(?:https?:)?//[^/]*", "", address)).rpartition("/")[2]
    return " ".join(f"{name} {query}".split())
