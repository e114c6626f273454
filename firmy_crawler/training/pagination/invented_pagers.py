"""Invents labelled pagers for training. Real labelled pages are few, and lack many styles that are common abroad.

A pager is a row of links to the other pages of a list. Each link's label is PAGE, PREV, NEXT or OTHER.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from ...vocabulary import vocabulary

ROLES = ("first", "previous", "next", "last")


@dataclass(slots=True)
class InventedPage:
    url: str
    content: str
    labels: list[str]


def invented_pages(amount: int) -> Iterator[InventedPage]:
    """Yields `amount` random pages with a pager, the same ones in every run."""
    rng = random.Random(0)
    for _ in range(amount):
        yield _Inventor(rng).page()


class _Inventor:
    """Builds one page in a random style, and records the label of each link as it is written."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._styles = vocabulary("invented_pagers", __package__)
        self._first_url, self._url, self._step = rng.choice(self._styles["urls"])
        self._script = rng.choice(self._styles["scripts"]) if rng.random() < 0.2 else None
        self._item = rng.choice(self._styles["items"])
        self._last = rng.choice([2, 3, 5, 9, 14, 60, 400])
        self._current = rng.choice([1, 1, self._last, rng.randint(1, self._last), min(3, self._last)])
        self._labels: list[str] = []

    def page(self) -> InventedPage:
        """Returns the page: a pager between ordinary links, and sometimes a look-alike such as a slider."""
        rng = self._rng
        parts = [self._distraction() if rng.random() < 0.4 else "", self._prose(), self._pager(), self._prose()]
        return InventedPage(f"https://site.example{self._address(self._current)}", "".join(parts), self._labels)

    def _pager(self) -> str:
        """Returns a pager with a random choice of numbers, previous and next links, and first and last links."""
        rng, current, last = self._rng, self._current, self._last
        texts = dict(zip(ROLES, rng.choice(self._styles["labels"]), strict=True))
        # An icon says nothing by itself, so it always comes with class names.
        is_named = not texts["next"] or rng.random() < 0.3
        has_ends = bool(texts["last"] or is_named) and rng.random() < 0.5
        has_numbers = rng.random() < 0.75
        has_steps = not has_numbers or rng.random() < 0.85
        reach, form = rng.choice([1, 2, 4, 9]), rng.choice(self._styles["numbers"])

        def control(role: str, number: int, label: str) -> str:
            return self._link(number, texts[role], label, f' class="{role}"' if is_named else "")

        items = []
        if current > 1:
            items += [control("first", 1, "PAGE")] if has_ends else []
            items += [control("previous", current - 1, "PREV")] if has_steps else []
        for number in range(max(1, current - reach), min(last, current + reach) + 1) if has_numbers else ():
            text = form.format(number)
            items.append(f"<b>{text}</b>" if number == current else self._link(number, text, "PAGE", ""))
        if current < last:
            items += (
                [self._link(last, form.format(last), "PAGE", "")]
                if has_numbers and not has_ends and current + reach < last
                else []
            )
            items += [control("next", current + 1, "NEXT")] if has_steps else []
            items += [control("last", last, "PAGE")] if has_ends else []
        # With no numbers or URLs to go by, only its name tells a pager from a slider.
        box = "pager" if self._script and not has_numbers else rng.choice(self._styles["boxes"])
        return f'<div class="{box}">{"".join(map(self._item.format, items))}</div>'

    def _link(self, number: int, text: str, label: str, attributes: str) -> str:
        """Returns the HTML of a link to page `number` of the list, with extra `attributes`, and records its label."""
        self._labels.append(label)
        target = self._script.format(number) if self._script else f'href="{self._address(number)}"'
        return f"<a {target}{attributes}>{text}</a>"

    def _address(self, number: int) -> str:
        """Returns the path of the numbered page, which holds its number or its first entry's offset."""
        value = number if self._step == 1 else (number - 1) * self._step
        return str(self._first_url if number == 1 else self._url.format(value))

    def _distraction(self) -> str:
        """Returns markup that resembles a pager but is none, such as a slider."""
        markup: str = self._rng.choice(self._styles["distractions"])
        self._labels += ["OTHER"] * (markup.count("<a ") + markup.count("<button"))
        return markup.replace("{here}", self._first_url)

    def _prose(self) -> str:
        """Returns ordinary links, which keep the pager apart from the page's other controls."""
        self._labels += ["OTHER"] * 3
        return '<div><a href="/item">The title of an item, which is too long for a pager</a></div>' * 3
