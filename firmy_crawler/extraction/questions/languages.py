"""Finds the languages other than Czech that a site is offered in."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...domains import site_id
from ...text import fold
from ...vocabulary import entries, vocabulary
from ..reading.document import Document, Element

_CODES = {name: names[0] for names in map(entries, vocabulary("languages", __package__)["languages"]) for name in names}
_LONGEST_NAME = 30  # characters
_CZECH_LETTERS = re.compile("[ěřů]")
_IN_ADDRESS = re.compile(r"(?:^|/)(?:index[-_.])?([a-z]{2})(?:\.html?|\.php|/index\.\w+|/)?$|[?&]lang\w*=([a-z]{2})\b")
_CZECH_SWITCH = ("cs", "cz", "cze", "cesky", "cestina", "czech")


def language_versions(home: Document) -> Iterator[tuple[str, str]]:
    """Yields each language's code with the words that show it, from the home page's markup and its language switch."""
    declared = _CODES.get(home.root.get("lang", "")[:2].lower())
    # Templates often declare English over a Czech text.
    if declared and len(_CZECH_LETTERS.findall(home.text)) < len(home.text) / 1000:
        yield declared, f'lang="{home.root.get("lang", "")[:10]}"'
    elements = list(home.root.iter("link", "a", "area", "button", "option", "span", "li"))
    labels = [_label(element) for element in elements]
    has_switch = any(_name(label) in _CZECH_SWITCH for label in labels)
    for element, label in zip(elements, labels, strict=True):
        href, named = element.get("href", ""), _CODES.get(_name(label)) or _CODES.get(label.lower())
        if marked := element.get("hreflang") or element.get("data-lang"):
            if code := _CODES.get(marked[:2].lower()):
                yield code, label or f'hreflang="{marked[:10]}"'
        elif (code := _code_in(href)) and site_id(home.resolve(href) or "") == site_id(home.url):
            yield named or code, label or href[:200]
        elif named and (has_switch or (href and named in ("en", "de") and len(label) != 3)):
            yield named, label


def _label(element: Element) -> str:
    """The short text of a switch, or the name of its flag."""
    if len(element) > 3:
        return ""
    text = " ".join("".join(element.itertext()).split())
    text = text or element.get("title") or next((image.get("alt", "") for image in element.iter("img")), "")
    return text if len(text) <= _LONGEST_NAME else ""


@lru_cache(maxsize=4096)
def _name(label: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", fold(label)))


def _code_in(href: str) -> str | None:
    found = _IN_ADDRESS.search(href[:300].lower())
    code = found and _CODES.get(found[1] or found[2])
    return None if code in ("it", "hr") else code  # /it/ and /hr/ are more often departments
