"""Works out what CSS does to an element's text: hides it, strikes it out, reverses it, or adds to it.

The sources are the element's attributes, the classes of known frameworks, and the page's style elements. A CMS puts
tens of kilobytes of CSS in a page, so those are only searched for a few declarations, and not parsed.

An element's `names` are its classes and its #id. The walk is the one pass over the element tree, in `walk.py`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from lxml import etree

from ...vocabulary import EXTRACTION, entries, vocabulary
from .elements import Element, content_kind

_WIDGET = re.compile("|".join(entries(vocabulary("styles", EXTRACTION)["widgets"]["names"])))
_SCRIPTED_ATTRIBUTE = re.compile(
    r"aria-(?!hidden|label$)|role|x-|v-|ng-|:|@|on[a-z]|data-(?!id|element|widget|settings|mce)"
)
_SHOWN_AT_A_WIDTH = re.compile(r":!?(?:block|flex|grid|inline|table|contents)|d-\w+-(?!none)|visible")
_REST_OF_A_SHOWING_RULE = re.compile(r"(?![\w-])[^{}]{0,300}\{[^}]{0,600}?display ?:\s*+(?!none)")
_HANDLERS = etree.XPath("//a/@href | //@onclick | //@aria-controls | //button/@*", smart_strings=False)
# Limits of the work on one page. Past any of them a hidden block is read, so no text is lost.
_MAX_HIDDEN_BLOCKS = 2000  # blocks that are looked at
_MAX_NAME_SEARCHES = 100  # blocks whose names are looked for in scripts and style sheets
_MAX_SELECTORS = 2000  # places in the style sheets that name one of them

# Media queries are tried at these widths, in pixels.
_SCREEN_WIDTHS = {"phone": 375, "tablet": 800, "laptop": 1100, "desktop": 1440}
_EVERY_WIDTH = frozenset(_SCREEN_WIDTHS)

# A script may show "hidden" text, but never "unseen" text, such as a struck-out price. The last two add text.
Effect = Literal["hidden", "unseen", "reversed", "before", "after"]

# Each pattern starts with fixed characters, so four searches are many times faster than one with alternatives.
_DECLARATIONS: dict[re.Pattern[str], Effect] = {
    re.compile(r"y(?<=display) ?: ?none"): "hidden",
    re.compile(r"gh(?<=line-through)"): "unseen",
    re.compile(r"bidi-override"): "reversed",
    re.compile(r"""content: ?["'a]"""): "before",
}
_CONTENT_VALUE = re.compile(r"""content: ?((?:(?:"[^"]++"|'[^']++'|attr\([\w-]+\))\s*)++)""")
_MAX_RULES_PER_SHEET = 400  # for each kind of declaration
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_WIDTH_CONDITION = re.compile(r"(min-width|max-width|width ?[<>])[ :=]*(\d+(?:\.\d+)?)(r?em)?")
_SELECTOR = re.compile(r"([\w.#>\s-]{1,300}+)(?:::?(before|after))?")
_LAST_NAME = re.compile(r".*([.#][\w-]+)", re.S)
_SIMPLE_SELECTOR = re.compile(r"[.#]?[\w-]+")
_CONTENT_PART = re.compile(r""""([^"]*)"|'([^']*)'|attr\(([\w-]+)\)""")
_ESCAPE = re.compile(r"\\([0-9a-fA-F]{1,5}) ?")
_IS_TEXT = re.compile(r"^\.$|@|[^\W_].*[^\W_]")  # a single letter is an icon font's picture

_MAX_SHEET_LENGTH = 500_000
_MAX_RULES_PER_NAME = 12  # for one class or #id
_MAX_DESCENDANTS = 60  # that a rule such as `.mail span` is tried on
_MAX_DESCENDANT_SEARCHES = 200  # on one page
_TEXT_LEVEL_TAGS = ("span", "i", "b", "em", "font", "small")
_INLINE_STYLE = re.compile(
    r"(?P<hidden>display ?: *none)|(?P<unseen>line-through)|(?P<reversed>bidi-override)"
    r"|(?P<decoy>visibility: *hidden|font-size: *0(?:px)? *(?:;|$))"
)


class Rule(NamedTuple):
    """A CSS rule that affects text, with the screen widths at which it applies and the value of its `content`."""

    selector: str
    effect: Effect
    widths: frozenset[str] = _EVERY_WIDTH
    content: str = ""

    def selects(self, element: Element, names_of: Callable[[Element], set[str]]) -> bool:
        """Tells whether the selector matches the element. `names_of` gives an element's tag, #id and .classes."""
        own, *outer = (_SIMPLE_SELECTOR.findall(part) for part in reversed(self.selector.replace(">", " ").split()))
        ancestors = map(names_of, islice(element.iterancestors(), 40))
        return names_of(element).issuperset(own) and all(
            any(above.issuperset(part) for above in ancestors) for part in outer
        )

    def added_text(self, element: Element) -> str:
        """Returns the text that the rule's `content` puts before or after the element, or "" if it is only an icon."""
        parts = _CONTENT_PART.findall(self.content)
        text = "".join(element.get(name, "") if name else _unescaped(one + other) for one, other, name in parts)
        return text if (_IS_TEXT.search(text) or "attr(" in self.content) and text != element.text else ""


class Appearance(NamedTuple):
    """What styles do to an element's text. `before` and `after` are text that they add."""

    is_unseen: bool = False
    is_reversed: bool = False
    before: str = ""
    after: str = ""


class Styles:
    """The styles of one page."""

    def __init__(self, root: Element, sheets: list[str]) -> None:
        """Indexes the rules that affect text. `root` is the page's tree, and `sheets` are its style elements' texts."""
        self._rules_by_name: dict[str, list[Rule]] = {}
        for css in sheets:
            for name, rules in rules_in(css).items() if len(css) <= _MAX_SHEET_LENGTH else ():
                self._rules_by_name[name] = [*self._rules_by_name.get(name, ()), *rules][:_MAX_RULES_PER_NAME]
        self._hidden_blocks = _HiddenBlocks(root, sheets)
        self._searches_left = _MAX_DESCENDANT_SEARCHES
        self.special_names = _names_special_everywhere()  # the classes and #ids for which `appearance` must be asked
        if self._rules_by_name:
            self.special_names = self.special_names.union(self._rules_by_name)
        self.has_id_rules = any(name[0] == "#" for name in self._rules_by_name)
        # Rules such as `.mail span`, by the descendant that they select and that the walk has yet to reach.
        self.pending_rules: dict[Element, list[Rule]] = {}

    def appearance(self, element: Element, attributes: dict[str, str]) -> Appearance | None:
        """Returns how styles change an element's text, or None if they do not."""
        names = attributes.get("class", "").split()
        if element_id := attributes.get("id"):
            names.append(f"#{element_id}")
        rules, style, tag = self._rules_for(element, names), attributes.get("style", "").lower(), element.tag
        if not (rules or tag == "bdo" or "hidden" in attributes or may_affect_text(style)):
            return None
        effects: set[str] = {rule.effect for rule in rules if rule.widths == _EVERY_WIDTH}
        if style:
            effects.update(match.lastgroup or "" for match in _INLINE_STYLE.finditer(style))
            if "display" in style and not re.search(r"display ?: *none", style):
                effects.discard("hidden")
        if attributes.get("hidden") not in (None, "until-found"):
            effects.add("hidden")
        if tag == "bdo" and attributes.get("dir") == "rtl":
            effects.add("reversed")
        if not (rules or effects) or tag in ("html", "body"):  # a consent tool may put its class on the whole page
            return None
        # A block that media queries hide at every screen width is switched off, and no script shows it.
        hidden_widths = {width for rule in rules if rule.widths != _EVERY_WIDTH for width in rule.widths}
        if (
            "unseen" in effects
            or hidden_widths == _EVERY_WIDTH
            or ("decoy" in effects and tag in _TEXT_LEVEL_TAGS and not len(element))
            or ("hidden" in effects and not self._hidden_blocks.can_be_opened(element, names))
        ):
            return Appearance(is_unseen=True)
        added = {rule.effect: rule.added_text(element) for rule in rules if rule.content}  # the last rule wins
        before, after = added.get("before", ""), added.get("after", "")
        is_reversed = "reversed" in effects and attributes.get("dir") != "ltr" and "ltr" not in style
        return Appearance(False, is_reversed, before, after) if is_reversed or before or after else None

    @cached_property
    def _names_of(self) -> Callable[[Element], set[str]]:
        """Returns a function that gives an element's tag, #id and .classes, cached for this page only."""
        return cache(_selector_names)

    def _rules_for(self, element: Element, names: list[str]) -> list[Rule]:
        """Returns the CSS rules that select the element.

        It also looks ahead: a rule such as `.mail span`, which selects a descendant of this element, is stored in
        `pending_rules` for that descendant.
        """
        own = self.pending_rules.pop(element, [])
        if self.special_names.isdisjoint(names):
            return own
        for name in dict.fromkeys(names):
            own += _framework_rules().get(name, ())
            for rule in self._rules_by_name.get(name, ()):
                last = rule.selector.replace(">", " ").split()[-1]
                if "." in last or "#" in last:
                    if rule.selects(element, self._names_of):
                        own.append(rule)
                elif self._searches_left:
                    self._searches_left -= 1
                    for descendant in islice(element.iterdescendants(last), _MAX_DESCENDANTS):
                        if rule.selects(descendant, self._names_of):
                            self.pending_rules.setdefault(descendant, []).append(rule)
        return own


def may_affect_text(inline_style: str) -> bool:
    """Tells quickly whether the declarations of a style attribute may hide, strike out or reverse text."""
    style = inline_style.lower()
    return (
        "none" in style
        or "size:0" in style.replace(" ", "")
        or "hidden" in style
        or "through" in style
        or "bidi" in style
    )


@lru_cache(maxsize=32)  # the pages of a site repeat their sheets
def rules_in(css: str) -> dict[str, list[Rule]]:
    """Returns a sheet's rules that affect text, grouped by the last class or #id in their selector.

    Selectors with states, attributes or siblings are ignored.
    """
    rules: dict[str, list[Rule]] = {}
    for rule in dict.fromkeys(_rules(_COMMENT.sub("", css))):
        if name := _LAST_NAME.match(rule.selector):
            rules.setdefault(name[1].removeprefix("."), []).append(rule)
    return rules


class _HiddenBlocks:
    """Tells a tab, an accordion or a dialog, which a visitor can open, from a block that is hidden for good."""

    def __init__(self, root: Element, sheets: list[str]) -> None:
        """Takes the page's tree and the texts of its style elements, and starts the counters that limit the work."""
        self._root, self._sheets = root, sheets
        self._hidden = self._searches = self._selectors = 0

    def can_be_opened(self, element: Element, names: list[str]) -> bool:
        """Tells whether a visitor may be able to open a hidden element, which should then be read.

        Scripts are not run, so any sign of a button, a script or a style that could show it counts.
        """
        if _is_inside_a_word(element):
            return False
        self._hidden += 1
        if self._hidden > _MAX_HIDDEN_BLOCKS:
            return True
        if element.tag in ("html", "body", "main", "nav", "dialog", "dd", "form") or _is_widget(element):
            return True
        if content_kind(element) != "value" and element.find(".//a") is None:  # reading it does no harm
            return True
        previous, parent = element.getprevious(), element.getparent()
        if _SHOWN_AT_A_WIDTH.search(" ".join(names)) or (parent is not None and _WIDGET.search(_class_and_id(parent))):
            return True
        if previous is not None and any(_is_control(inner) for inner in islice(previous.iter(), 4)):
            return True
        if next(element.iter("h1", "nav", "main"), None) is not None or len(list(islice(element.iter("a"), 5))) == 5:
            return True  # a page that waits for its scripts, or a menu
        self._searches += 1
        return self._searches > _MAX_NAME_SEARCHES or any(self._is_targeted(name) for name in names[:12])

    def _is_targeted(self, name: str) -> bool:
        """Tells whether the class or #id is named by a script, a link, a button or a CSS rule that shows elements.

        Any #id counts if the page loads an external script.
        """
        if name[0] == "#":
            if name[1:] in self._scripts_and_handlers or self._root.find(".//script[@src]") is not None:
                return True
        elif name in self._scripts_and_handlers and any(
            f"{start}{name}{end}" in self._scripts_and_handlers for start in ".'\"" for end in "'\""
        ):
            return True
        selector = name if name[0] == "#" else f".{name}"
        for css in self._sheets:
            position = 0
            while position := css.find(selector, position) + 1:
                self._selectors += 1
                if self._selectors > _MAX_SELECTORS or _REST_OF_A_SHOWING_RULE.match(css, position - 1 + len(selector)):
                    return True
        return False

    @cached_property
    def _scripts_and_handlers(self) -> str:
        """Returns the page's scripts, link targets and control attributes, any of which may open a block."""
        return "\n".join([*(script.text or "" for script in self._root.iter("script")), *_HANDLERS(self._root)])


def _class_and_id(element: Element) -> str:
    """Returns the element's class and id attributes as one lower-case text of limited length."""
    return f"{element.get('class', '')[:500]} {element.get('id', '')[:100]}".lower()


def _is_widget(element: Element) -> bool:
    """Tells whether the element's names or attributes are those of a tab, a dialog or the like."""
    return bool(_WIDGET.search(_class_and_id(element))) or any(map(_SCRIPTED_ATTRIBUTE.match, element.keys()))


def _is_control(element: Element) -> bool:
    """Tells whether a visitor could click the element to open something."""
    is_button = element.tag in ("button", "label", "input", "select", "summary")
    return is_button or element.get("href", "").startswith(("#", "javascript")) or _is_widget(element)


def _is_inside_a_word(element: Element) -> bool:
    """Tells whether the element interrupts running text, as a decoy in an e-mail address or a number does."""
    if element.tag not in _TEXT_LEVEL_TAGS or len(element) or not (element.tail or "").strip():
        return False
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else None if parent is None else parent.text
    return bool(before and before.strip())


def _unescaped(text: str) -> str:
    """Resolves the hexadecimal escapes of a CSS string."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)


def _selector_names(element: Element) -> set[str]:
    """Returns the simple selectors that match the element: its tag, its #id and its .classes."""
    classes = element.get("class", "").split()
    return {str(element.tag), f"#{element.get('id')}", *(f".{name}" for name in classes)}


@lru_cache(maxsize=256)
def _matching_widths(query: str) -> frozenset[str]:
    """Returns the names of the screen widths at which a media query applies."""

    def matches(alternative: str, width: int) -> bool:
        """Tells whether one of the query's comma-separated alternatives holds on an ordinary screen of this width."""
        bounds = [(kind, float(size) * (16 if em else 1)) for kind, size, em in _WIDTH_CONDITION.findall(alternative)]
        if re.search(
            r"print|not |prefers|orientation|hover|pointer|height|ratio|resolution|@supports|@cont", alternative
        ):
            return False
        return all(width >= size if "min" in kind or ">" in kind else width <= size for kind, size in bounds)

    return frozenset(
        name for name, width in _SCREEN_WIDTHS.items() if any(matches(one, width) for one in query.split(","))
    )


def _declarations(css: str) -> Iterator[tuple[int, Effect]]:
    """Yields the position and the effect of each declaration in a sheet that affects text."""
    for pattern, effect in _DECLARATIONS.items():
        for match in islice(pattern.finditer(css), _MAX_RULES_PER_SHEET):
            yield match.start(), effect


def _rules(css: str) -> Iterator[Rule]:
    """Yields a rule for each simple selector in front of a declaration that affects text."""
    depth = counted = 0
    query = ""
    for position, effect in sorted(_declarations(css)):
        value = _CONTENT_VALUE.match(css, position) if effect == "before" else None
        content = value[1] if value else ""
        if effect == "before" and "attr(" not in content and not _IS_TEXT.search(_unescaped(content.strip()[1:-1])):
            continue
        depth += css.count("{", counted, position) - css.count("}", counted, position)
        if (at := css.rfind("@", counted, position)) >= 0 and css.startswith(
            ("@media", "@supports", "@layer", "@cont"), at
        ):
            query = css[at : at + 300].partition("{")[0]
        counted, widths = position, _matching_widths(query) if depth > 1 else _EVERY_WIDTH
        brace = css.rfind("{", max(0, position - 2000), position)
        if brace < 0 or (effect != "hidden" and widths != _EVERY_WIDTH):
            continue
        left = max(0, brace - 2000)
        selectors = css[max(left, css.rfind("}", left, brace) + 1) : brace].rpartition("{")[2].rpartition(";")[2]
        for selector in dict.fromkeys(selectors.split(",")):
            if (plain := _SELECTOR.fullmatch(selector.strip())) and (
                bool(plain[2]) == bool(content) or effect == "reversed"
            ):
                yield Rule(plain[1], "after" if plain[2] == "after" and content else effect, widths, content)


@cache
def _framework_rules() -> dict[str, list[Rule]]:
    """Returns the rules for the classes of known frameworks, whose style sheets are never fetched."""
    lists = vocabulary("styles", EXTRACTION)
    effects: dict[str, Effect] = {"unseen": "unseen", "hidden": "hidden", "reversed": "reversed", "consent": "unseen"}
    rules = {name: [Rule(f".{name}", effect)] for key, effect in effects.items() for name in entries(lists[key])}
    for width, listed in lists["hidden_on"].items():
        for name in entries(listed):
            rules.setdefault(name, []).append(Rule(f".{name}", "hidden", frozenset([width])))
    return rules


@cache
def _names_special_everywhere() -> frozenset[str]:
    """Returns the classes that matter on any page, whatever its style sheets say.

    They are those by which CSS frameworks hide text, and those that mark a disguised e-mail address or an h-card.
    """
    return frozenset([*_framework_rules(), "cloaked_email", "vcard", "h-card"])
