"""Invents labelled pagers for training. Real labelled pages are few, and lack many styles that are common abroad."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from ...vocabulary import vocabulary

STYLES = vocabulary("invented_pagers", __package__)
ORDINARY_LINKS = '<div><a href="/item">The title of an item, which is too long for a pager</a></div>' * 3
LABEL_OF_ROLE = {"first": "PAGE", "previous": "PREV", "next": "NEXT", "last": "PAGE"}
# The chance that a page has each of these.
SCRIPT_LINKS, LOOK_ALIKE, CLASS_NAMES, END_LINKS, NUMBERS, STEP_LINKS = 0.2, 0.4, 0.3, 0.5, 0.75, 0.85
PAGE_COUNTS, NUMBERS_EACH_SIDE = (2, 3, 5, 9, 14, 60, 400), (1, 2, 4, 9)


class LabelledPage(NamedTuple):
    url: str
    content: str
    labels: list[str]  # PAGE, PREV, NEXT or OTHER for each link and button


def invented_pages(amount: int) -> Iterator[LabelledPage]:
    """Yields `amount` random pages, the same in every run, each with a pager and some with a slider or the like."""
    rng = random.Random(0)
    for _ in range(amount):
        first_url, later_url, step = rng.choice(STYLES["urls"])
        script = rng.choice(STYLES["scripts"]) if rng.random() < SCRIPT_LINKS else None
        item, last = rng.choice(STYLES["items"]), rng.choice(PAGE_COUNTS)
        current = rng.choice([1, 1, last, rng.randint(1, last), min(3, last)])
        before = rng.choice(STYLES["distractions"]).replace("{here}", first_url) if rng.random() < LOOK_ALIKE else ""
        before += ORDINARY_LINKS
        labels = ["OTHER"] * (before.count("<a ") + before.count("<button"))
        # A URL holds its page's number, or the offset of the page's first entry.
        urls = [first_url, *(later_url.format(index * step + (step == 1)) for index in range(1, last))]
        controls, has_numbers = _random_controls(rng, current, last)
        items = []
        for number, text, label, attributes in controls:
            target = script.format(number) if script else f'href="{urls[number - 1]}"'
            items.append(item.format(f"<b>{text}</b>" if number == current else f"<a {target}{attributes}>{text}</a>"))
            labels += [] if number == current else [label]
        # With no numbers or URLs to go by, only its name tells a pager from a slider.
        box = "pager" if script and not has_numbers else rng.choice(STYLES["boxes"])
        content = f'{before}<div class="{box}">{"".join(items)}</div>{ORDINARY_LINKS}'
        labels += ["OTHER"] * ORDINARY_LINKS.count("<a ")
        yield LabelledPage(f"https://site.example{urls[current - 1]}", content, labels)


def _random_controls(rng: random.Random, current: int, last: int) -> tuple[list[tuple[int, str, str, str]], bool]:
    """Returns a pager's items as (page number, text, label, attributes), and whether any of them shows a number."""
    texts = dict(zip(LABEL_OF_ROLE, rng.choice(STYLES["labels"]), strict=True))
    is_named = not texts["next"] or rng.random() < CLASS_NAMES  # An icon always comes with class names.
    has_ends = bool(texts["last"] or is_named) and rng.random() < END_LINKS
    has_numbers = rng.random() < NUMBERS
    has_steps = not has_numbers or rng.random() < STEP_LINKS
    reach, form = rng.choice(NUMBERS_EACH_SIDE), rng.choice(STYLES["numbers"])
    targets = {"first": 1, "previous": current - 1, "next": current + 1, "last": last}
    steps = [
        (number, texts[role], LABEL_OF_ROLE[role], f' class="{role}"' if is_named else "")
        for role, number in targets.items()
        if (has_ends if role in ("first", "last") else has_steps) and 1 <= number <= last
    ]
    shown = [n for n in range(1, last + 1) if abs(n - current) <= reach or (n == last and not has_ends)]
    numbers = [(number, form.format(number), "PAGE", "") for number in shown if has_numbers]
    back, onward = [step for step in steps if step[0] < current], [step for step in steps if step[0] > current]
    return back + numbers + onward, has_numbers
