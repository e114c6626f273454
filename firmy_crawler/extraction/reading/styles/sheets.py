"""Picks from a page's style elements the few rules that change what its text says.

A CMS puts tens of kilobytes of CSS in a page, so this searches for those declarations and parses nothing else.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from ..document import Element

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
_MOST_RULES = 400  # of each kind in one sheet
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
        for match in islice(pattern.finditer(css), _MOST_RULES):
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
