"""Ranks a site's links by how likely they lead to the company's details, and finds where an entrance page leads.

A page's kind is its purpose, such as "contact" or "terms". data/pages.toml has the phrases that name each kind. An
entrance page comes before the real content: a forwarding page, frames, a splash page or a translation.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..domains import page_key, resolve_link, site_id, without_index_file
from ..extraction.reading.document import Document, Element
from ..text import fold, words
from ..vocabulary import entries, phrase_finder, vocabulary

WEIGHTS = {"strong": 1, "weak": 0.65}  # of the phrases in data/pages.toml
OTHER_WORD_WEIGHT = 0.35  # how much each word beside a phrase dilutes it
MIN_SCORE = 0.45  # one strong word among four
MENU_BONUS = 0.15
TRANSLATION_FACTOR = 0.25  # for the links of a translation, once the Czech version has been found
PENALTIES = {"folder": 0.05, "query": 0.1, "subdomain": 0.3, "translation": 0.5, "article": 0.7, "misleading": 0.2}
MAX_LINKS = 4000  # of a page: its first and its last, where the menus are
MAX_TRIED = 30  # links, in search of a few that stay on the site
MAX_LENGTH = 300  # of a link's text or URL

_PAGES = vocabulary("pages", __package__)
USUAL_PATHS: dict[str, list[str]] = _PAGES["usual_paths"]
_LETTERS = re.compile(r"[a-z]+")
_find_phrases = phrase_finder(
    {f"{kind} {strength}": lists[strength] for kind, lists in _PAGES["kinds"].items() for strength in WEIGHTS}
)

EMPTY_PAGE = 400  # characters
SHORT_SCRIPT = 300
_REFRESH_URL = re.compile(r"""\s*+\d[\d.]*+\s*+[;,]\s*+(?:url\s*+=\s*+)?["']?([^"']+)""", re.IGNORECASE)
_SCRIPT_URL = re.compile(r"""\blocation(?:(?:\.href)? ?=|\.replace\(|\.assign\() ?["']([^"'\s]+)["'](?! ?\+)""")
SPLASH_TEXT = 200  # characters
SPLASH_LINKS = 6
MAX_LABEL = 100  # characters
LANGUAGE_SAMPLE = 20_000  # characters
CZECH_LETTERS = 0.004  # the least share of ě, ř and ů in Czech text, where they make about 0.03
_CZECH = frozenset(entries(_PAGES["czech"]))
_CZECH_URL = re.compile(
    r"(?:^|/)(?:cs|cz|cs-cz|cze)(?:/(?:index\.\w+)?)?$|//c[sz]\.|[?&](?:lang|language|lng|hl|l)=c[sz]\b|[-_.]c[sz]\.(?:html?|php)$",
    re.IGNORECASE,
)
SCRIPT_ROUTE = re.compile(r"#[!/].+")  # a fragment by which a script chooses the page


class RankedLink(NamedTuple):
    score: float
    kind: str
    url: str


class Links:
    """The ranked links to one site's pages, and a record of which pages have been requested."""

    def __init__(self, site: str, home_url: str) -> None:
        """Starts with no links, and with the home page marked as requested. `site` is an id such as `alfa.cz`."""
        self._site = site
        self._home = urlsplit(home_url)
        self._ranked: dict[str, RankedLink] = {}
        self._requested = {page_key(home_url)}
        self._seen: set[int] = set()  # Each link's hash is kept, so that a repeated menu is ranked only once.

    def add_page(self, document: Document) -> None:
        """Ranks the page's links that have not been seen before."""
        links = document.links
        if len(links) > MAX_LINKS:
            links = links[: MAX_LINKS // 2] + links[-MAX_LINKS // 2 :]
        for link in links:
            text = link.text or link.element.get("title") or link.element.get("aria-label") or ""
            if (key := hash((link.href, text))) not in self._seen:
                self._seen.add(key)
                self._rank(document.base_url, link.href, text[:MAX_LENGTH], MENU_BONUS * (link.zone != "main"))

    def add_urls(self, urls: list[str]) -> None:
        """Ranks URLs that have no link text, such as a sitemap's."""
        for url in urls:
            self._rank(url, url, "", 0)

    def demote_all(self) -> None:
        """Lowers the score of all the links ranked so far, so that those of the site's Czech version will win."""
        self._ranked = {key: link._replace(score=link.score * TRANSLATION_FACTOR) for key, link in self._ranked.items()}

    def new_pages(self, base: str, hrefs: Iterable[str], limit: int) -> list[str]:
        """Returns the URLs of the first `limit` of `hrefs` that are the site's pages and have not been requested.

        Relative links are resolved against `base`.
        """
        found: dict[str, str] = {}
        for url in filter(None, (self.own_url(base, href) for href in islice(hrefs, MAX_TRIED))):
            if page_key(url) not in self._requested and not _is_file(urlsplit(url).path):
                found.setdefault(page_key(url), url)
            if len(found) == limit:
                break
        return list(found.values())

    def best(self, kind: str) -> str | None:
        """Returns the URL of the best link of a kind, such as "contact", that has not been requested."""
        links = [link for key, link in self._ranked.items() if link.kind == kind and key not in self._requested]
        return max(links, key=lambda link: link.score).url if links else None

    def mark_requested(self, url: str) -> bool:
        """Marks the page as requested. Returns False if it was already, under any spelling of its URL."""
        key = page_key(url)
        is_new = key not in self._requested
        self._requested.add(key)
        return is_new

    def own_url(self, base: str, href: str) -> str | None:
        """Returns a link's URL if it stays on the site, with the home page's scheme and host to save a redirect."""
        url = resolve_link(base, href)
        site = site_id(url) if url else None
        if not url or not site or not self.owns(site):
            return None
        return f"{self._home.scheme}://{self._home.netloc}/{url.split('/', 3)[3]}" if site == self._site else url

    def owns(self, site: str) -> bool:
        """Returns whether `site`, an id such as `shop.alfa.cz`, is this site or one of its subdomains."""
        return site == self._site or site.endswith(f".{self._site}")

    def _rank(self, base: str, href: str, text: str, bonus: float) -> None:
        """Scores a link by the phrases in its text and its URL, plus `bonus`, and keeps it under its best kind."""
        if len(href) > MAX_LENGTH or href.startswith(("#", "mailto:", "tel:")):
            return
        # Most links name nothing of interest, and are dropped before their URL is even resolved.
        href_text = unquote(href.partition("#")[0])
        if not _find_phrases(f"{text} {href_text}"):
            return
        address, _, query = href_text.partition("?")
        name = without_index_file(address).rpartition("/")[2]
        by_text = _kind_scores(text)
        pairs = [pair.rpartition("=") for pair in query.split("&") if pair]
        values = [value for key, _, value in pairs if not key or key.lower() in _PAGES["parameters"]]
        by_url = [_kind_scores(part) for part in [name, *values]]
        strengths = {}
        for kind in dict.fromkeys(kind for matches in [by_text, *by_url] for kind in matches):
            low, high = sorted([by_text.get(kind, 0), max(matches.get(kind, 0) for matches in by_url)])
            if high >= MIN_SCORE:
                strengths[kind] = high + low / 2
        if strengths and not _is_file(name) and (url := self.own_url(base, href)):
            kind = max(strengths, key=strengths.__getitem__)
            score = strengths[kind] + bonus - self._penalty(url, f"{text} {name}")
            known = self._ranked.get(key := page_key(url))
            if score >= MIN_SCORE and (not known or score > known.score):
                self._ranked[key] = RankedLink(score, kind, url)

    def _penalty(self, url: str, label: str) -> float:
        """Returns how much to take off a link's score for signs of a side page, such as an article or a translation.

        `label` is the link's text and the last part of its path.
        """
        parts = urlsplit(url)
        folders = [" ".join(_words(folder)) for folder in parts.path.strip("/").split("/")[:-1]]
        is_translation = folders and folders[0] in _PAGES["foreign"] and f"/{folders[0]}" not in self._home.path
        return (
            PENALTIES["folder"] * len(folders)
            + PENALTIES["query"] * bool(parts.query)
            + PENALTIES["subdomain"] * (parts.netloc != self._home.netloc)
            + PENALTIES["translation"] * bool(is_translation)
            + PENALTIES["article"] * any(folder in _PAGES["articles"] for folder in folders)
            + PENALTIES["misleading"] * any(word in _PAGES["misleading"] for word in _words(label))
        )


def _is_file(name: str) -> bool:
    """Returns whether the name ends like a document or an image, and not like a page."""
    return "." in name and name.rpartition(".")[2].lower() in _PAGES["files"]


def _words(text: str) -> list[str]:
    """Returns the text's runs of letters, in lower case and without accents."""
    return _LETTERS.findall(fold(text))


def _kind_scores(text: str) -> dict[str, float]:
    """Returns a score from 0 to 1 for each kind of page whose phrase is in the text. Other words lower the score."""
    found: dict[str, float] = {}
    for group, phrase in _find_phrases(text):
        kind, strength = group.split()
        length = phrase.count(" ") + 1
        share = length / (length + OTHER_WORD_WEIGHT * (len(_words(text)) - length))
        found[kind] = max(found.get(kind, 0), WEIGHTS[strength] * share)
    return found


def forwarding_url(document: Document, follows_refresh: bool) -> str | None:
    """Returns where a nearly empty page sends its visitors, by a refresh tag, a single frame or a script.

    A `<meta>` refresh tag counts only with `follows_refresh`.
    """
    if len(document.text) > EMPTY_PAGE:
        return None
    for href in _forwarding_targets(document, follows_refresh):
        if (url := document.resolve(href)) and url != document.url:
            route = SCRIPT_ROUTE.search(href)
            return url + route[0] if route else url
    return None


def frame_sources(document: Document) -> list[str]:
    """Returns the addresses of the page's `<frame>` elements."""
    sources = (frame.get("src") for frame in document.root.iter("frame"))
    return [source for source in sources if source and not source.startswith("about:")]


def czech_version(document: Document) -> Iterator[str]:
    """Yields the addresses of links to the page's Czech version, most reliable first, unless the page is Czech."""
    sample = document.text[:LANGUAGE_SAMPLE]
    if sum(map(sample.count, "ěřů")) > CZECH_LETTERS * len(sample):
        return
    links = [element for element in document.root.iter("link", "a", "area") if element.get("href")]
    yield from (link.get("href", "") for link in links if link.get("hreflang", "").lower().partition("-")[0] == "cs")
    anchors = [link for link in links if link.tag != "link"]
    yield from (link.get("href", "") for link in anchors if not _CZECH.isdisjoint(_link_labels(link)))
    yield from (link.get("href", "") for link in anchors if _CZECH_URL.search(link.get("href", "")))


def splash_links(document: Document) -> list[str]:
    """Returns all the links of a page that has little more than a logo, and none for any other page."""
    if len(document.text) > SPLASH_TEXT:
        return []
    hrefs = [link.href for link in document.links]
    hrefs += [match[1] for code in document.root.xpath("//@onclick") if (match := _SCRIPT_URL.search(code))]
    hrefs = list(dict.fromkeys(hrefs))
    return hrefs if len(hrefs) <= SPLASH_LINKS else []


def _forwarding_targets(document: Document, follows_refresh: bool) -> Iterator[str]:
    """Yields the addresses in the page's refresh tags, its only frame, and its scripts that only redirect."""
    for meta in document.root.iter("meta") if follows_refresh else ():
        match = meta.get("http-equiv", "").lower() == "refresh" and _REFRESH_URL.match(meta.get("content", ""))
        if match and next(meta.iterancestors("noscript"), None) is None:
            yield match[1]
    if len(frames := frame_sources(document)) == 1:
        yield frames[0]
    if len(document.links) <= 1:
        for script in document.root.iter("script"):
            code = script.text or ""
            # A script with a condition is skipped, since it redirects only old browsers or phones.
            if len(code) < SHORT_SCRIPT and not re.search(r"\bif\b", code) and (match := _SCRIPT_URL.search(code)):
                yield match[1]


def _link_labels(link: Element) -> Iterator[str]:
    """Yields each text that may name a link's language, in lower case and without the word "flag".

    They are the link's text, `title`, `aria-label` and `lang`, and the `alt` and file name of each of its images.
    """
    texts = ["".join(link.itertext())[:MAX_LABEL], *(link.get(name, "") for name in ("title", "aria-label", "lang"))]
    for image in link.iter("img"):
        texts += [image.get("alt", ""), image.get("src", "")[-MAX_LABEL:].rpartition("/")[2].partition(".")[0]]
    return (" ".join(word for word in words(text) if word != "flag") for text in texts)
