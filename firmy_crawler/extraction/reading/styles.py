"""How one element looks, by its attributes, the classes of known frameworks and the page's style sheets."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from lxml import etree

from ...vocabulary import entries
from ..lexicon import lexicon
from .document import Element
from .lists import may_hold_a_value

# Tells a tab, an accordion or a dialog, which a visitor can open, from a block that is hidden for good.


_WIDGET = re.compile("|".join(entries(lexicon("styles")["widgets"]["names"])))
_SCRIPTED = re.compile(r"aria-(?!hidden|label$)|role|x-|v-|ng-|:|@|on[a-z]|data-(?!id|element|widget|settings|mce)")
_SHOWN_AT_A_WIDTH = re.compile(r":!?(?:block|flex|grid|inline|table|contents)|d-\w+-(?!none)|visible")
_SHOWS = re.compile(r"(?![\w-])[^{}]{0,300}\{[^}]{0,600}?display ?:\s*+(?!none)")
_HANDLERS = etree.XPath("//a/@href | //@onclick | //@aria-controls | //button/@*", smart_strings=False)
# Limits of the work on one page. Past any of them a hidden block is read, so no text is lost.
_MOST_HIDDEN = 2000  # blocks that are looked at
_MOST_REVEALING_SEARCHES = 100  # blocks whose names are looked for in scripts and style sheets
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
        return self._searches > _MOST_REVEALING_SEARCHES or any(self._is_named(name) for name in names[:12])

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


# Picks from a page's style elements the few rules that change what its text says.
#
# A CMS puts tens of kilobytes of CSS in a page, so this searches for those declarations and parses nothing else.


WIDTHS = {"phone": 375, "tablet": 800, "laptop": 1100, "desktop": 1440}  # pixels, at which media queries are tried
EVERY_WIDTH = frozenset(WIDTHS)

Effect = Literal["hidden", "unseen", "reversed", "before", "after"]

# Each pattern starts with fixed characters, so four searches are many times faster than one with alternatives.
_DECLARATIONS: dict[re.Pattern[str], Effect] = {
    re.compile(r"y(?<=display) ?: ?none"): "hidden",
    re.compile(r"gh(?<=line-through)"): "unseen",
    re.compile(r"bidi-override"): "reversed",
    re.compile(r"""content: ?["'a]"""): "before",
}
_VALUE = re.compile(r"""content: ?((?:(?:"[^"]++"|'[^']++'|attr\([\w-]+\))\s*)++)""")
_MOST_RULES_PER_SHEET = 400  # of each kind in one sheet
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_BOUND = re.compile(r"(min-width|max-width|width ?[<>])[ :=]*(\d+(?:\.\d+)?)(r?em)?")
_SELECTOR = re.compile(r"([\w.#>\s-]{1,300}+)(?:::?(before|after))?")
_LAST_NAME = re.compile(r".*([.#][\w-]+)", re.S)
_SIMPLE = re.compile(r"[.#]?[\w-]+")
_CONTENT = re.compile(r""""([^"]*)"|'([^']*)'|attr\(([\w-]+)\)""")
_ESCAPE = re.compile(r"\\([0-9a-fA-F]{1,5}) ?")
_SAYS_SOMETHING = re.compile(r"^\.$|@|[^\W_].*[^\W_]")  # icon fonts draw single letters


class Rule(NamedTuple):
    selector: str
    effect: Effect
    widths: frozenset[str] = EVERY_WIDTH
    content: str = ""

    def selects(self, element: Element, names_of: Callable[[Element], set[str]]) -> bool:
        """`names_of` gives an element's tag, #id and .classes."""
        own, *outer = (_SIMPLE.findall(part) for part in reversed(self.selector.replace(">", " ").split()))
        ancestors = map(names_of, islice(element.iterancestors(), 40))
        return names_of(element).issuperset(own) and all(
            any(above.issuperset(part) for above in ancestors) for part in outer
        )

    def text_for(self, element: Element) -> str:
        parts = _CONTENT.findall(self.content)
        text = "".join(element.get(name, "") if name else _unescaped(one + other) for one, other, name in parts)
        return text if (_SAYS_SOMETHING.search(text) or "attr(" in self.content) and text != element.text else ""


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)


def selector_names(element: Element) -> set[str]:
    classes = element.get("class", "").split()
    return {str(element.tag), f"#{element.get('id')}", *(f".{name}" for name in classes)}


@lru_cache(maxsize=256)
def _widths(query: str) -> frozenset[str]:
    def holds(alternative: str, width: int) -> bool:
        bounds = [(kind, float(size) * (16 if em else 1)) for kind, size, em in _BOUND.findall(alternative)]
        if re.search(
            r"print|not |prefers|orientation|hover|pointer|height|ratio|resolution|@supports|@cont", alternative
        ):
            return False
        return all(width >= size if "min" in kind or ">" in kind else width <= size for kind, size in bounds)

    return frozenset(name for name, width in WIDTHS.items() if any(holds(one, width) for one in query.split(",")))


def _declarations(css: str) -> Iterator[tuple[int, Effect]]:
    for pattern, effect in _DECLARATIONS.items():
        for match in islice(pattern.finditer(css), _MOST_RULES_PER_SHEET):
            yield match.start(), effect


def _rules(css: str) -> Iterator[Rule]:
    depth = counted = 0
    query = ""
    for position, effect in sorted(_declarations(css)):
        value = _VALUE.match(css, position) if effect == "before" else None
        content = value[1] if value else ""
        if (
            effect == "before"
            and "attr(" not in content
            and not _SAYS_SOMETHING.search(_unescaped(content.strip()[1:-1]))
        ):
            continue
        depth += css.count("{", counted, position) - css.count("}", counted, position)
        if (at := css.rfind("@", counted, position)) >= 0 and css.startswith(
            ("@media", "@supports", "@layer", "@cont"), at
        ):
            query = css[at : at + 300].partition("{")[0]
        counted, widths = position, _widths(query) if depth > 1 else EVERY_WIDTH
        brace = css.rfind("{", max(0, position - 2000), position)
        if brace < 0 or (effect != "hidden" and widths != EVERY_WIDTH):
            continue
        left = max(0, brace - 2000)
        selectors = css[max(left, css.rfind("}", left, brace) + 1) : brace].rpartition("{")[2].rpartition(";")[2]
        for selector in dict.fromkeys(selectors.split(",")):
            if (plain := _SELECTOR.fullmatch(selector.strip())) and (
                bool(plain[2]) == bool(content) or effect == "reversed"
            ):
                yield Rule(plain[1], "after" if plain[2] == "after" and content else effect, widths, content)


@lru_cache(maxsize=32)  # the pages of a site repeat their sheets
def rules_in(css: str) -> dict[str, list[Rule]]:
    """Groups a sheet's rules by their last class or #id. Selectors with states, attributes or siblings are ignored."""
    rules: dict[str, list[Rule]] = {}
    for rule in dict.fromkeys(_rules(_COMMENT.sub("", css))):
        if name := _LAST_NAME.match(rule.selector):
            rules.setdefault(name[1].removeprefix("."), []).append(rule)
    return rules


_LISTS = lexicon("styles")
_EFFECTS: tuple[Effect, ...] = ("unseen", "hidden", "reversed")
_KNOWN: dict[str, list[Rule]] = {
    name: [Rule(f".{name}", effect)] for effect in _EFFECTS for name in entries(_LISTS[effect])
}
_KNOWN |= {name: [Rule(f".{name}", "unseen")] for name in entries(_LISTS["consent"])}
for _width, _listed in _LISTS["hidden_on"].items():
    for _name in entries(_listed):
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
