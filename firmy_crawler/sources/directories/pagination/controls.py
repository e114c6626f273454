"""Reads a page's links and buttons, and keeps those that could belong to a pager."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

from ....extraction.reading.document import Document, Element
from ....text import squeeze
from ....vocabulary import vocabulary
from ..elements import link_url, names_of

LONGEST_LABEL = 40
PAGING_CUES = frozenset({"next", "previous", "end", "older", "newer", "more", "pause"})
SWITCHING_ATTRIBUTES = ("data-slide", "data-toggle", "data-bs-", "data-glide", "data-orbit", "onmouseover")
NUMBER = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d{1,6}")
RANGE = re.compile(r"\W*(\d{1,6}) ?[-–~] ?\d{1,6}\W*")
DECORATION = re.compile(r"[\s\[\]().…|,第]+|current")
WORD = re.compile(r"[^\s!-@\[-`{-¿\u2000-\u2bff＜＞]+")  # `\w` would split words at the vowel signs of Indic scripts
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
UNSPACED_SCRIPTS = "\u0e00"  # from Thai on, words are not set apart by spaces, or take particles


@dataclass(slots=True)
class Control:
    element: Element
    position: int  # among all links and buttons of the page
    text: str
    number: int | None  # the page number that the text shows
    words: frozenset[str]  # the vocabulary's lists that the text matches
    hints: frozenset[str]  # the same for titles and the text of images
    marks: frozenset[str]  # what the markup of the element and of its content says
    url: str | None


def read_controls(document: Document, elements: list[Element]) -> list[Control]:
    controls = []
    for position, element in enumerate(elements):
        # With what only a screen reader gets, which is often all that an arrow says.
        text = squeeze(" ".join(element.itertext()) if len(element) else element.text or "").lower()
        if len(text) > LONGEST_LABEL:
            continue
        number, words = read_label(text)
        if number is None and len(text) > 3 and not words and not _is_named_as_control(element):
            continue
        hint, markup = _hidden_labels(element)
        hints, marks = words_in(hint), marks_in(markup)
        if number is None and not any(map(str.isalnum, text)) and hint:
            number = read_label(hint)[0]
        is_candidate = (
            number is not None
            or not words <= {"page", "other", "load"}
            or not PAGING_CUES.isdisjoint(hints | marks)
            or (len(text) < 12 and _is_in_pager(element, marks))
        )
        if is_candidate:
            url = link_url(document, element.get("href") or element.get("data-href") or element.get("data-url"))
            controls.append(Control(element, position, text, number, words, hints, marks, url))
    return controls


@lru_cache(maxsize=4096)  # the cards of a list repeat their links' texts
def read_label(text: str) -> tuple[int | None, frozenset[str]]:
    """The page number in a label such as "3", "[3]", "Seite 3" or "21-30", and the cues in it."""
    if text.isdecimal():
        return (int(text) if len(text) < 7 else None), frozenset()
    words = words_in(text)
    if found := NUMBER.search(text):
        if span := RANGE.fullmatch(text):
            return int(span[1]), words
        rest = DECORATION.sub("", text.replace(found[0], "", 1))
        if not rest or (words and words <= {"page", "end"} and not NUMBER.search(rest)):
            return int(re.sub(r"\D", "", found[0])), words
    return None, words


def words_in(text: str) -> frozenset[str]:
    if not text:
        return frozenset()
    spaced, unspaced, unspaced_pattern, labels, arrows = _lexicon()
    found = {spaced[word] for word in WORD.findall(text) if word in spaced}
    if not text.isascii():
        found.update(unspaced[word] for word in unspaced_pattern.findall(text))
        if len(text) < 6 and (label := labels.get("".join(WORD.findall(text)))):
            found.add(label)
    if not arrows.keys().isdisjoint(text):
        signs = [arrows[sign] for sign in text if sign in arrows]
        doubled = (len(signs) > 1 or "|" in text) and not signs[0].startswith("double")
        found.add(f"double_{signs[0]}" if doubled else signs[0])
    if text in ("...", "…", ".."):
        found.add("ellipsis")
    return frozenset(found)


@lru_cache(maxsize=4096)  # a page repeats its class names
def marks_in(markup: str, among: tuple[str, ...] = ()) -> frozenset[str]:
    words = WORD_BREAK.sub(" ", markup).lower()
    return frozenset(name for name in among or _markup_patterns() if _markup_patterns()[name].search(words))


def _hidden_labels(element: Element) -> tuple[str, str]:
    """What a control says outside its text: to screen readers and on hover, and in its markup."""
    hints, markup = [], []
    for node in islice(element.iter("*"), 5):
        for name, value in node.items():
            if name in ("title", "alt", "aria-label"):
                hints.append(value if len(value) <= LONGEST_LABEL else "")
            elif name in ("class", "id", "rel", "name", "onclick", "role", "data-dot", "data-action", "data-testid"):
                markup.append(value[:100])
            elif name in ("src", "xlink:href"):
                markup.append(value.rpartition("/")[2][:40])
            elif name == "href" and value.startswith(("#", "javascript")):
                markup.append(value[:60])
            elif name.startswith(SWITCHING_ATTRIBUTES):
                markup.append("switch")
            elif name in ("disabled", "aria-disabled", "aria-current") and value != "false":
                markup.append(name)
    parent = element.getparent()
    if parent is not None and len(parent) == 1:
        markup.append(names_of(parent))
    return " ".join(hints).lower(), " ".join(markup)


def _is_named_as_control(element: Element) -> bool:
    """A quick look that spares most of a page's links the full one, and still keeps "next" in an unknown language."""
    parent = element.getparent()
    names = f"{element.get('class')} {element.get('rel')} {None if parent is None else parent.get('class')}"
    return bool(marks_in(names, ("next", "previous", "pager")))


def _is_in_pager(element: Element, marks: frozenset[str]) -> bool:
    return "pager" in marks or any(marks_in(names_of(node), ("pager",)) for node in islice(element.iterancestors(), 3))


@cache
def _lexicon() -> tuple[dict[str, str], dict[str, str], re.Pattern[str], dict[str, str], dict[str, str]]:
    data = vocabulary("pagination", __package__)
    words, labels, arrows = (
        {entry: name for name, entries in data[table].items() for entry in entries}
        for table in ("words", "labels", "arrows")
    )
    unspaced = {word: name for word, name in words.items() if word >= UNSPACED_SCRIPTS}
    return words, unspaced, re.compile("|".join(sorted(unspaced, key=len, reverse=True))), labels, arrows


@cache
def _markup_patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(pattern) for name, pattern in vocabulary("pagination", __package__)["markup"].items()}
