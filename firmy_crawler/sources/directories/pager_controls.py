"""Finds the links and buttons of a page that could belong to a pager, which are called controls.

`data/pagination.toml` holds named word lists for a control's text, such as "next" with its translations, and named
patterns for its class names and ids.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from ...extraction.reading.document import Document, Element
from ...text import squeeze
from ...vocabulary import vocabulary
from .elements import class_and_id, link_url

LONGEST_LABEL, LONGEST_ARROW, LONGEST_UNKNOWN_LABEL = 40, 3, 11  # characters
LONGEST_ATTRIBUTE = 100  # characters that are read of a class, an id or a script
NEAR_ANCESTORS, INNER_ELEMENTS = 3, 5  # that are searched for a control's class names
MOST_DIGITS = 6  # of a page number
PAGING_CUES = frozenset({"next", "previous", "end", "older", "newer", "more"})
NUMBER = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d{1,6}")
RANGE = re.compile(r"\W*(\d{1,6}) ?[-–~] ?\d{1,6}\W*")
DECORATION = re.compile(r"[\s\[\]().…|,第]+|current")
WORD = re.compile(r"[^\s!-@\[-`{-¿\u2000-\u2bff＜＞]+")  # `\w` would split words at the vowel signs of Indic scripts
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")

VOCABULARY = vocabulary("pagination", __package__)
LIST_OF_WORD, LIST_OF_LABEL, LIST_OF_ARROW = (
    {entry: name for name, entries in VOCABULARY[table].items() for entry in entries}
    for table in ("words", "labels", "arrows")
)
# Scripts from Thai (U+0E00) onwards do not separate all their words with spaces.
UNSPACED_WORD = re.compile("|".join(sorted((word for word in LIST_OF_WORD if word >= "\u0e00"), key=len, reverse=True)))
MARKUP_PATTERNS = {name: re.compile(pattern) for name, pattern in VOCABULARY["markup"].items()}


@dataclass(slots=True)
class Control:
    element: Element
    position: int  # among all links and buttons of the page
    text: str
    number: int | None  # the page number that the text shows
    words: frozenset[str]  # the names of the word lists that the text matches
    hints: frozenset[str]  # the same for `title`, `alt` and `aria-label`
    marks: frozenset[str]  # the names of the markup patterns that its classes, ids and image names match
    url: str | None
    features: dict[str, float] = field(default_factory=dict)  # what the model sees
    label: str = "OTHER"  # what the model says: NEXT, PREV, PAGE or OTHER


def read_controls(document: Document) -> list[Control]:
    """Returns the page's links and buttons whose text or markup could be a pager's."""
    controls = []
    for position, element in enumerate(document.root.iter("a", "button")):
        # Text for screen readers is included, because an arrow often has no other label.
        text = squeeze(" ".join(element.itertext()) if len(element) else element.text or "").lower()
        if len(text) > LONGEST_LABEL:
            continue
        number, words = read_label(text)
        if number is None and len(text) > LONGEST_ARROW and not words and not _is_named_as_control(element):
            continue
        hint, markup = _tooltip_and_markup(element)
        hints, marks = read_label(hint)[1], marks_in(markup)
        if number is None and not any(map(str.isalnum, text)):
            number = read_label(hint)[0]
        has_cue = number is not None or words - {"page", "other", "load"} or PAGING_CUES & (hints | marks)
        names = (marks_in(class_and_id(node)) for node in islice(element.iterancestors(), NEAR_ANCESTORS))
        if has_cue or (len(text) <= LONGEST_UNKNOWN_LABEL and "pager" in marks.union(*names)):
            url = link_url(document, element.get("href") or element.get("data-href") or element.get("data-url"))
            controls.append(Control(element, position, text, number, words, hints, marks, url))
    return controls


@lru_cache(maxsize=4096)  # the cards of a list repeat their links' texts
def read_label(text: str) -> tuple[int | None, frozenset[str]]:
    """Returns the page number in a label such as "3", "Seite 3" or "21-30", and the names of its word lists."""
    if text.isdecimal():
        return (int(text) if len(text) <= MOST_DIGITS else None), frozenset()
    words = _word_lists_in(text)
    if span := RANGE.fullmatch(text):
        return int(span[1]), words
    if found := NUMBER.search(text):
        rest = DECORATION.sub("", text.replace(found[0], "", 1))
        if not rest or (words and words <= {"page", "end"} and not NUMBER.search(rest)):
            return int(re.sub(r"\D", "", found[0])), words
    return None, words


def _word_lists_in(text: str) -> frozenset[str]:
    """Returns the names of the word lists and arrows that occur in the text, such as "next" or "double_left"."""
    words = WORD.findall(text)
    unspaced = [] if text.isascii() else UNSPACED_WORD.findall(text)
    found = {LIST_OF_LABEL.get("".join(words)), *map(LIST_OF_WORD.get, words + unspaced)}
    if arrows := [LIST_OF_ARROW[sign] for sign in text if sign in LIST_OF_ARROW]:
        is_doubled = (len(arrows) > 1 or "|" in text) and not arrows[0].startswith("double")
        found.add(f"double_{arrows[0]}" if is_doubled else arrows[0])
    if text in ("...", "…", ".."):
        found.add("ellipsis")
    return frozenset(filter(None, found))


@lru_cache(maxsize=4096)  # a page repeats its class names
def marks_in(markup: str) -> frozenset[str]:
    """Returns the names of the markup patterns found in a string of class names, ids and the like."""
    words = WORD_BREAK.sub(" ", markup).lower()
    return frozenset(name for name, pattern in MARKUP_PATTERNS.items() if pattern.search(words))


def _tooltip_and_markup(element: Element) -> tuple[str, str]:
    """Returns a control's text for screen readers and tooltips, and its class names, ids and image names."""
    hints, markup = [], []
    for node in islice(element.iter("*"), INNER_ELEMENTS):
        for name, value in node.items():
            is_script = name == "href" and value.startswith(("#", "javascript"))
            if name in ("title", "alt", "aria-label") and len(value) <= LONGEST_LABEL:
                hints.append(value)
            elif is_script or name in ("class", "id", "rel", "name", "onclick", "data-dot", "data-action"):
                markup.append(value[:LONGEST_ATTRIBUTE])
            elif name in ("src", "xlink:href"):
                markup.append(value.rpartition("/")[2][:LONGEST_LABEL])
            elif name in ("disabled", "aria-disabled", "aria-current") and value != "false":
                markup.append(name)
    if (parent := element.getparent()) is not None and len(parent) == 1:
        markup.append(class_and_id(parent))
    return " ".join(hints).lower(), " ".join(markup)


def _is_named_as_control(element: Element) -> bool:
    """Whether class names or `rel` mark the link as a pager's, which finds "next" in an unknown language."""
    parent = element.getparent()
    names = f"{element.get('class')} {element.get('rel')} {None if parent is None else parent.get('class')}"
    return bool(marks_in(names) & {"next", "previous", "pager"})
