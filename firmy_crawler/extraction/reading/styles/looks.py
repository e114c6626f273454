"""How one element looks, by its attributes, the classes of known frameworks and the page's style sheets."""

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from ....vocabulary import entries
from ...lexicon import lexicon
from ..document import Element
from .revealing import Revealer
from .sheets import EVERY_WIDTH, Effect, Rule, rules_in, selector_names

_LISTS = lexicon("styles")
_EFFECTS: tuple[Effect, ...] = ("unseen", "hidden", "reversed")
_KNOWN: dict[str, list[Rule]] = {
    name: [Rule(f".{name}", effect)] for effect in _EFFECTS for name in entries(_LISTS[effect])
}
_KNOWN |= {name: [Rule(f".{name}", "unseen")] for name in entries(_LISTS["consent"])}
for _width, _names in _LISTS["hidden_on"].items():
    for _name in entries(_names):
        _KNOWN.setdefault(_name, []).append(Rule(f".{_name}", "hidden", frozenset([_width])))
_KNOWN_NAMES = frozenset([*_KNOWN, "cloaked_email", "vcard", "h-card"])  # the walk handles the last three

_LARGEST_SHEET = 500_000
_MOST_RULES = 12  # for one class
_MOST_INNER = 60  # elements that a rule such as `.mail span` is tried on
_MOST_SEARCHES = 200  # for such elements, on one page
_STYLE_SIGNS = ("none", "through", "bidi", "hidden", ":0", ": 0")
_INLINE_STYLE = re.compile(
    r"(?P<hidden>display ?: *none)|(?P<unseen>line-through)|(?P<reversed>bidi-override)"
    r"|(?P<decoy>visibility: *hidden|font-size: *0(?:px)? *(?:;|$))"
)


class Look(NamedTuple):
    is_unseen: bool = False
    is_reversed: bool = False
    before: str = ""
    after: str = ""


_UNSEEN = Look(is_unseen=True)


class Styles:
    """The styles of one page."""

    def __init__(self, root: Element, sheets: list[str]) -> None:
        self._by_name: dict[str, list[Rule]] = {}
        for css in sheets:
            for name, rules in rules_in(css).items() if len(css) <= _LARGEST_SHEET else ():
                self._by_name[name] = [*self._by_name.get(name, ()), *rules][:_MOST_RULES]
        self._names_of = cache(selector_names)
        self._revealer = Revealer(root, sheets)
        self.names = (
            _KNOWN_NAMES.union(self._by_name) if self._by_name else _KNOWN_NAMES
        )  # classes and #ids with a rule
        self._searches_left = _MOST_SEARCHES
        self.has_ids = any(name[0] == "#" for name in self._by_name)
        self.inner: dict[Element, list[Rule]] = {}  # rules that reach an element through a class further out

    def look(self, element: Element, names: list[str]) -> Look | None:
        """Returns how styles change an element's text, or None if they do not. `names` are its classes and #id."""
        rules, style = self._rules(element, names), element.get("style", "").lower()
        if (
            not rules
            and element.tag != "bdo"
            and element.get("hidden") is None
            and not any(map(style.__contains__, _STYLE_SIGNS))
        ):
            return None
        effects: set[str] = {rule.effect for rule in rules if rule.widths == EVERY_WIDTH}
        if style:
            effects.update(match.lastgroup or "" for match in _INLINE_STYLE.finditer(style))
            if "display" in style and not re.search(r"display ?: *none", style):
                effects.discard("hidden")
        if element.get("hidden") not in (None, "until-found"):
            effects.add("hidden")
        if element.tag == "bdo" and element.get("dir") == "rtl":
            effects.add("reversed")
        if not rules and not effects:
            return None
        if element.tag in ("html", "body"):  # which a consent tool may mark with its own class
            return None
        # Whoever hides a block at each width in turn has switched it off, and no script brings it back.
        if (
            "unseen" in effects
            or set().union(*(rule.widths for rule in rules if rule.widths != EVERY_WIDTH)) == EVERY_WIDTH
        ):
            return _UNSEEN
        if "decoy" in effects and element.tag in ("span", "i", "b", "em", "font", "small") and not len(element):
            return _UNSEEN
        if "hidden" in effects and not self._revealer.may_show(element, names):
            return _UNSEEN
        before, after = (
            "".join([rule.text_for(element) for rule in rules if rule.effect == side][-1:])
            for side in ("before", "after")
        )
        is_reversed = "reversed" in effects and element.get("dir") != "ltr" and "ltr" not in style
        return Look(False, is_reversed, before, after) if is_reversed or before or after else None

    def _rules(self, element: Element, names: list[str]) -> list[Rule]:
        own = self.inner.pop(element, [])
        for name in dict.fromkeys(names):
            if name in self.names:
                own += _KNOWN.get(name, ())
                for rule in self._by_name.get(name, ()):
                    last = rule.selector.replace(">", " ").split()[-1]
                    if "." in last or "#" in last:
                        own += [rule] * rule.selects(element, self._names_of)
                    elif self._searches_left:
                        self._searches_left -= 1
                        for inner in islice(element.iterdescendants(last), _MOST_INNER):
                            if rule.selects(inner, self._names_of):
                                self.inner.setdefault(inner, []).append(rule)
        return own
