"""Tells a tab, an accordion or a dialog, which a visitor can open, from a block that is hidden for good."""

import re
from functools import cached_property
from itertools import islice

from lxml import etree

from ....vocabulary import entries
from ...lexicon import lexicon
from ..document import Element
from ..lists import may_hold_a_value

_WIDGET = re.compile("|".join(entries(lexicon("styles")["widgets"]["names"])))
_SCRIPTED = re.compile(r"aria-(?!hidden|label$)|role|x-|v-|ng-|:|@|on[a-z]|data-(?!id|element|widget|settings|mce)")
_SHOWN_AT_A_WIDTH = re.compile(r":!?(?:block|flex|grid|inline|table|contents)|d-\w+-(?!none)|visible")
_SHOWS = re.compile(r"(?![\w-])[^{}]{0,300}\{[^}]{0,600}?display ?:\s*+(?!none)")
_HANDLERS = etree.XPath("//a/@href | //@onclick | //@aria-controls | //button/@*", smart_strings=False)
# Limits of the work on one page. Past any of them a hidden block is read, so no text is lost.
_MOST_HIDDEN = 2000  # blocks that are looked at
_MOST_SEARCHES = 100  # blocks whose names are looked for in scripts and style sheets
_MOST_SELECTORS = 2000  # places in the style sheets that name one of them


class Revealer:
    """Judges a page's hidden blocks. Scripts are not run, so any sign that one could show a block gets it read."""

    def __init__(self, root: Element, sheets: list[str]) -> None:
        self._root, self._sheets = root, sheets
        self._hidden = self._searches = self._selectors = 0

    def may_show(self, element: Element, names: list[str]) -> bool:
        if _is_inside_a_word(element):
            return False
        self._hidden += 1
        if self._hidden > _MOST_HIDDEN:
            return True
        if element.tag in ("html", "body", "main", "nav", "dialog", "dd", "form") or _is_widget(element):
            return True
        if not may_hold_a_value(element) and element.find(".//a") is None:  # reading it does no harm
            return True
        previous, parent = element.getprevious(), element.getparent()
        if _SHOWN_AT_A_WIDTH.search(" ".join(names)) or (parent is not None and _WIDGET.search(_names(parent))):
            return True
        if previous is not None and any(_is_control(inner) for inner in islice(previous.iter(), 4)):
            return True
        if next(element.iter("h1", "nav", "main"), None) is not None or len(list(islice(element.iter("a"), 5))) == 5:
            return True  # a page that waits for its scripts, or a menu
        self._searches += 1
        return self._searches > _MOST_SEARCHES or any(self._is_named(name) for name in names[:12])

    def _is_named(self, name: str) -> bool:
        """Whether a script, a control or a rule that shows something names the class or #id."""
        if name[0] == "#":
            if name[1:] in self._openers or self._root.find(".//script[@src]") is not None:
                return True
        elif name in self._openers and any(f"{start}{name}{end}" in self._openers for start in ".'\"" for end in "'\""):
            return True
        selector = name if name[0] == "#" else f".{name}"
        for css in self._sheets:
            position = 0
            while position := css.find(selector, position) + 1:
                self._selectors += 1
                if self._selectors > _MOST_SELECTORS or _SHOWS.match(css, position - 1 + len(selector)):
                    return True
        return False

    @cached_property
    def _openers(self) -> str:
        return "\n".join([*(script.text or "" for script in self._root.iter("script")), *_HANDLERS(self._root)])


def _names(element: Element) -> str:
    return f"{element.get('class', '')[:500]} {element.get('id', '')[:100]}".lower()


def _is_widget(element: Element) -> bool:
    return bool(_WIDGET.search(_names(element))) or any(map(_SCRIPTED.match, element.keys()))


def _is_control(element: Element) -> bool:
    is_button = element.tag in ("button", "label", "input", "select", "summary")
    return is_button or element.get("href", "").startswith(("#", "javascript")) or _is_widget(element)


def _is_inside_a_word(element: Element) -> bool:
    """Whether the element interrupts running text, as a decoy in an e-mail address or a number does."""
    if element.tag not in ("span", "i", "b", "em", "font", "small") or len(element) or not (element.tail or "").strip():
        return False
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else None if parent is None else parent.text
    return bool(before and before.strip())
