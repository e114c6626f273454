"""Finds the links and buttons of a page that could belong to a pager, and groups those that stand together.

Such a link or button is called a control. `data/pagination.toml` holds named word lists, such as "next" with its
translations, which are matched against a control's text, and named markup patterns for its class names and ids.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

from ....extraction.reading.document import Document, Element
from ....text import squeeze
from ....vocabulary import vocabulary
from ..elements import class_and_id, link_url

LONGEST_LABEL = 40  # characters
LONGEST_ARROW = 3  # characters; a label this short may be a symbol that the vocabulary lacks
LONGEST_UNKNOWN_LABEL = 11  # characters; a label in an unknown language is kept only inside a pager
LONGEST_WHOLE_LABEL = 5  # characters; only a label this short is looked up in the vocabulary's `[labels]`
LONGEST_NAMES, LONGEST_FILE_NAME, LONGEST_SCRIPT = 100, 40, 60  # characters that are read of each kind of attribute
NEAR_ANCESTORS = 3  # levels above a control
GROUP_HEIGHT = 4  # Two controls of a group share an ancestor at most this many levels above them.
MOST_DIGITS = 6  # of a page number
MOST_TEXTS = 60  # texts of a box that are checked for being short
MOST_INNER_ELEMENTS = 5  # elements of a control whose attributes are read
PAGING_CUES = frozenset({"next", "previous", "end", "older", "newer", "more"})
NUMBER = re.compile(r"\d{1,3}(?:[,.]\d{3})+|\d{1,6}")
RANGE = re.compile(r"\W*(\d{1,6}) ?[-–~] ?\d{1,6}\W*")
DECORATION = re.compile(r"[\s\[\]().…|,第]+|current")
WORD = re.compile(r"[^\s!-@\[-`{-¿\u2000-\u2bff＜＞]+")  # `\w` would split words at the vowel signs of Indic scripts
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
UNSPACED_SCRIPTS = "\u0e00"  # Scripts from Thai onwards do not separate all their words with spaces.


@dataclass(slots=True)
class Control:
    """A link or a button that could belong to a pager."""

    element: Element
    position: int  # among all links and buttons of the page
    text: str
    number: int | None  # the page number that the text shows
    words: frozenset[str]  # the names of the vocabulary's word lists that the text matches
    hints: frozenset[str]  # the same for `title`, `alt` and `aria-label`
    marks: frozenset[str]  # the names of the markup patterns that its classes, ids and image names match
    url: str | None


@dataclass(slots=True)
class ControlGroup:
    """Controls that stand side by side: a pager, or something that looks like one."""

    controls: list[Control] = field(default_factory=list)
    box: Element | None = None  # the smallest element that holds them all


def read_controls(document: Document, elements: list[Element]) -> list[Control]:
    """Returns a control for each of the links and buttons in `elements` whose label or markup could be a pager's."""
    controls = []
    for position, element in enumerate(elements):
        # Text for screen readers is included, because an arrow often has no other label.
        text = squeeze(" ".join(element.itertext()) if len(element) else element.text or "").lower()
        if len(text) > LONGEST_LABEL:
            continue
        number, words = read_label(text)
        if number is None and len(text) > LONGEST_ARROW and not words and not _is_named_as_control(element):
            continue
        hint, markup = _attribute_labels(element)
        hints, marks = words_in(hint), marks_in(markup)
        if number is None and not any(map(str.isalnum, text)) and hint:
            number = read_label(hint)[0]
        is_candidate = (
            number is not None
            or not words <= {"page", "other", "load"}
            or not PAGING_CUES.isdisjoint(hints | marks)
            or (len(text) <= LONGEST_UNKNOWN_LABEL and _is_in_pager(element, marks))
        )
        if is_candidate:
            url = link_url(document, element.get("href") or element.get("data-href") or element.get("data-url"))
            controls.append(Control(element, position, text, number, words, hints, marks, url))
    return controls


def group_controls(controls: list[Control]) -> list[ControlGroup]:
    """Splits the controls, which are in document order, into groups of neighbours."""
    groups: list[ControlGroup] = []
    for control in controls:
        if groups and (box := _common_box(groups[-1].controls[-1], control)) is not None:
            group = groups[-1]
            if group.box is None or box in group.box.iterancestors():
                group.box = box
        else:
            groups.append(ControlGroup())
        groups[-1].controls.append(control)
    return groups


def _common_box(before: Control, after: Control) -> Element | None:
    """Returns the small element that holds two neighbouring controls, or None if they stand apart."""
    if after.position - before.position > 2:  # One other link may stand between them.
        return None
    above = list(islice(before.element.iterancestors(), GROUP_HEIGHT))
    for box in islice(after.element.iterancestors(), GROUP_HEIGHT):
        if box in above:
            is_small = box is above[0] is after.element.getparent() or _has_only_short_texts(box)
            return box if is_small else None
    return None


def _has_only_short_texts(box: Element) -> bool:
    """Whether the element holds only labels, as a pager does, and no sentences."""
    return all(len(text.strip()) < LONGEST_LABEL for text in islice(box.itertext(), MOST_TEXTS))


@lru_cache(maxsize=4096)  # the cards of a list repeat their links' texts
def read_label(text: str) -> tuple[int | None, frozenset[str]]:
    """Returns the page number in a label such as "3", "Seite 3" or "21-30", and the names of its word lists."""
    if text.isdecimal():
        return (int(text) if len(text) <= MOST_DIGITS else None), frozenset()
    words = words_in(text)
    if found := NUMBER.search(text):
        if span := RANGE.fullmatch(text):
            return int(span[1]), words
        rest = DECORATION.sub("", text.replace(found[0], "", 1))
        if not rest or (words and words <= {"page", "end"} and not NUMBER.search(rest)):
            return int(re.sub(r"\D", "", found[0])), words
    return None, words


def words_in(text: str) -> frozenset[str]:
    """Returns the names of the word lists and arrows that occur in the text, such as "next" or "double_left"."""
    if not text:
        return frozenset()
    spaced, unspaced, unspaced_pattern, labels, arrows = _lexicon()
    found = {spaced[word] for word in WORD.findall(text) if word in spaced}
    if not text.isascii():
        found.update(unspaced[word] for word in unspaced_pattern.findall(text))
        if len(text) <= LONGEST_WHOLE_LABEL and (label := labels.get("".join(WORD.findall(text)))):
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
    """Returns the names of the markup patterns found in `markup`, a string of class names, ids and the like.

    If `among` is given, only the patterns with those names are tried.
    """
    words = WORD_BREAK.sub(" ", markup).lower()
    return frozenset(name for name in among or _markup_patterns() if _markup_patterns()[name].search(words))


def _attribute_labels(element: Element) -> tuple[str, str]:
    """Returns a control's text for screen readers and tooltips, and its class names, ids and image names."""
    hints, markup = [], []
    for node in islice(element.iter("*"), MOST_INNER_ELEMENTS):
        for name, value in node.items():
            if name in ("title", "alt", "aria-label"):
                hints.append(value if len(value) <= LONGEST_LABEL else "")
            elif name in ("class", "id", "rel", "name", "onclick", "data-dot", "data-action", "data-testid"):
                markup.append(value[:LONGEST_NAMES])
            elif name in ("src", "xlink:href"):
                markup.append(value.rpartition("/")[2][:LONGEST_FILE_NAME])
            elif name == "href" and value.startswith(("#", "javascript")):
                markup.append(value[:LONGEST_SCRIPT])
            elif name in ("disabled", "aria-disabled", "aria-current") and value != "false":
                markup.append(name)
    parent = element.getparent()
    if parent is not None and len(parent) == 1:
        markup.append(class_and_id(parent))
    return " ".join(hints).lower(), " ".join(markup)


def _is_named_as_control(element: Element) -> bool:
    """Whether class names or `rel` mark the link as a pager's, which finds "next" in an unknown language."""
    parent = element.getparent()
    names = f"{element.get('class')} {element.get('rel')} {None if parent is None else parent.get('class')}"
    return bool(marks_in(names, ("next", "previous", "pager")))


def _is_in_pager(element: Element, marks: frozenset[str]) -> bool:
    """Whether the control or a near ancestor is marked up as a pager. `marks` is the control's own `marks_in`."""
    return "pager" in marks or any(
        marks_in(class_and_id(node), ("pager",)) for node in islice(element.iterancestors(), NEAR_ANCESTORS)
    )


@cache
def _lexicon() -> tuple[dict[str, str], dict[str, str], re.Pattern[str], dict[str, str], dict[str, str]]:
    """Returns the look-up tables of `words_in`. Each dictionary maps a text to the name of its list.

    In order: all words, the words of scripts written without spaces, a pattern that finds those, texts that count only
    as a whole label, and arrow characters.
    """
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
