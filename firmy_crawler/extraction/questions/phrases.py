"""Finds the user's words in a text, in any Czech case and with or without diacritics.

It also finds the link to each page that a question names in its `pages`. A crawl fetches that page, and a question is
answered with "no" only if the page was read. A folded text is in lower case without diacritics.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from urllib.parse import unquote

import ahocorasick

from ...domains import page_key, without_index_file
from ...items import Site
from ...stemming import SHORTEST_STEM, possible_stems
from ...text import compact, fold, fold_words, words
from ...vocabulary import vocabulary
from ..reading.document import Document, Link
from .question import Question

_UNDECLINED = frozenset(vocabulary("wording", __package__)["undeclined"].split())
_TOKEN = re.compile(r"([a-z]+|[0-9]+|[+#])(\*?)")
_BETWEEN_WORDS = r"[^a-z0-9\n,;!?]{0,3}"  # none at all too, since sites write ISO9001 and ApplePay
_GAP = re.compile(r"\.\.\.|…")  # in a phrase, it stands for up to four other words
_OTHER_WORDS = r"[ ,:/-]+(?:[a-z0-9]+[ ,:/-]+){0,4}?"

_LONGEST_ABBREVIATION = 4

_MAX_LINKS = 4000  # of a page: its first and its last, where the menus are
_MAX_OTHER_WORDS = 4  # in a link beside the page's name; a longer link leads to an article or a product
_MIN_SITE_TEXT = 150  # characters; a site with less is an empty shell that a script fills
_MAX_PAGE_TEXT = 390_000  # characters; of a longer page, the middle is not read


class Phrases:
    """Many phrases, looked for in one pass. An automaton finds their first stems, and a pattern checks the rest."""

    def __init__(self, phrases: Iterable[str]) -> None:
        """Builds the automaton from the stems of each phrase's first word."""
        by_start: dict[str, list[str]] = {}
        for phrase in phrases:
            for start in _possible_starts(phrase):
                by_start.setdefault(start, []).append(phrase)
        self._automaton = ahocorasick.Automaton()
        for start, named in by_start.items():
            # A Czech verb is denied by a prefix, so "nehledáme" is found as well as "hledáme".
            for prefix in ("", "ne"):
                key = f" {prefix}{start}"
                self._automaton.add_word(key, [*self._automaton.get(key, []), (len(start), named)])
        self._automaton.make_automaton()

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yields (phrase, start, end) for each match. The match of a negated word starts after its prefix "ne"."""
        if not len(self._automaton):
            return
        folded, spaced = _folded(text)
        for last, found in self._automaton.iter(spaced):
            for length, phrases in found:
                for phrase in phrases:
                    if match := _phrase_pattern(phrase).match(folded, last - length):
                        yield phrase, match.start(), match.end()

    def are_in(self, text: str) -> bool:
        """Tells whether the text holds any of the phrases, not counting a match that the prefix "ne" negates."""
        return any(not is_negated(text, start) for _, start, _ in self.find(text))


class NamedLinks:
    """Finds the best link to each page that the questions name in their `pages`, such as "Kariéra"."""

    def __init__(self, questions: Iterable[Question]) -> None:
        """Collects the page names in the questions' `pages`, with no link found for any of them yet."""
        self._names = list(dict.fromkeys(name for question in questions for name in question.pages))
        self._best: dict[str, tuple[float, str]] = {}

    def add_page(self, document: Document, is_home: bool) -> None:
        """Looks at a page's links, and keeps each one that fits a named page better than the best so far."""
        links = document.links if self._names else []
        if len(links) > _MAX_LINKS:
            links = links[: _MAX_LINKS // 2] + links[-_MAX_LINKS // 2 :]
        labels = [label for link in links for label in (_link_label(link), _url_label(link.href))]
        text = "\n".join(labels)
        for name in self._names:
            for _, start, end in phrases_of(*name.split("|")).find(text):
                index = text.count("\n", 0, start)
                link, others = links[index // 2], len(words(labels[index])) - len(words(text[start:end]))
                # The home page's own menu wins, then the link with the fewest other words, in its text before its URL.
                score = 10 * is_home + (link.zone != "main") - others - index % 2 / 2
                is_better = others <= _MAX_OTHER_WORDS and score > self._best.get(name, (-100, ""))[0]
                if is_better and not is_negated(text, start) and (url := document.resolve(link.href)):
                    self._best[name] = score, url

    def urls(self, names: Iterable[str] | None = None) -> list[str]:
        """Returns the URLs found for the given page names, or for all of them, in the order of the questions."""
        found = (self._best[name][1] for name in (self._names if names is None else names) if name in self._best)
        return list(dict.fromkeys(found))


@lru_cache(maxsize=1024)
def phrases_of(*phrases: str) -> Phrases:
    """Returns a `Phrases` that finds the given phrases, cached so that it is built only once."""
    return Phrases(phrases)


def is_negated(text: str, start: int) -> bool:
    """Tells whether the negating prefix "ne" stands before `start`, where `Phrases.find` found a phrase."""
    return start >= 2 and text[start - 2 : start].lower() == "ne"


def questions_fully_read(site: Site, documents: list[Document]) -> set[str]:
    """Returns the names of the questions for which every page that could hold the answer was read."""
    lengths = [len(document.text) for document in documents]
    if site.status != "ok" or sum(lengths) < _MIN_SITE_TEXT or max(lengths) > _MAX_PAGE_TEXT:
        return set()
    links = NamedLinks(site.questions)
    for document in documents:
        links.add_page(document, is_home=document is documents[0])
    read = _page_keys([*site.followed, *(document.url for document in documents)])
    return {question.name for question in site.questions if _page_keys(links.urls(question.pages)) <= read}


@lru_cache(maxsize=16)
def _folded(text: str) -> tuple[str, str]:
    """Returns the text folded, and a copy for the automaton in which every word follows a space.

    The copy has spaces for punctuation and line ends, and one added at its start. The result is cached, since each
    question searches the same pages.
    """
    return fold(text), " " + fold_words(text).replace("\n", " ")


def _possible_starts(phrase: str) -> set[str]:
    """Returns the stems of the phrase's first word, by which every form of the phrase can be found."""
    return next(set(forms) for forms in _stems_of_each_word(phrase) if min(forms).isalnum())


@cache
def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Returns a pattern that matches the phrase in folded text, with each word in any grammatical case."""
    parts = [
        _BETWEEN_WORDS.join(map(_word_pattern, _stems_of_each_word(part)))
        for part in _GAP.split(phrase)
        if compact(part)
    ]
    end = "(?![0-9])" if phrase[-1].isdigit() else "(?![a-z])"
    return re.compile(_OTHER_WORDS.join(parts) + end)


def _word_pattern(stems: dict[str, str]) -> str:
    """Returns a pattern that matches any form of a word. `stems` maps each of its stems to a pattern of endings."""
    return f"(?:{'|'.join(re.escape(stem) + ending for stem, ending in stems.items())})"


def _stems_of_each_word(phrase: str) -> Iterator[dict[str, str]]:
    """Yields a dict for each word of the phrase, which maps its possible stems to a pattern of their endings."""
    folded = fold(phrase)
    first = re.search("[a-z0-9]", folded)
    for token in _TOKEN.finditer(folded, first.start() if first else 0):
        word, typed = token[1], phrase[slice(*token.span(1))]
        is_abbreviation = typed.isupper() and len(word) <= _LONGEST_ABBREVIATION
        if token[2]:
            yield {word: "[a-z]*"}
        elif is_abbreviation or len(word) < SHORTEST_STEM or not word.isalpha() or word in _UNDECLINED:
            yield {word: ""}
        else:
            yield possible_stems(word, has_ring="ů" in typed.lower())


def _page_keys(urls: Iterable[str]) -> set[str]:
    """Returns a key for each URL that is the same for all spellings of one page's address."""
    return {page_key(unquote(url)) for url in urls}  # a saved page's URL may not be escaped


def _link_label(link: Link) -> str:
    """Returns a link's text, or else its title or the description of its image."""
    element = link.element
    text = link.text or element.get("title") or element.get("aria-label")
    return " ".join((text or next((image.get("alt", "") for image in element.iter("img")), ""))[:300].split())


def _url_label(href: str) -> str:
    """Returns the last part of a URL's path and its query, which often name the page."""
    address, _, query = unquote(href[:300].partition("#")[0]).partition("?")
    name = without_index_file(re.sub("^(?:https?:)?//[^/]*", "", address)).rpartition("/")[2]
    return " ".join(f"{name} {query}".split())
