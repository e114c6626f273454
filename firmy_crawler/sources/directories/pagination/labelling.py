"""Labels a page's links and buttons NEXT, PREV, PAGE or OTHER, and tells how its list goes on."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ..elements import clickables, link_url, owns
from .controls import Control, read_controls
from .features import Features, declared_neighbours, describe
from .forest import Forest
from .page_numbers import stated_page, step, url_tokens

MODEL_FILE = "pagination.npz"
INITIAL = re.compile(r"(?:CH|[^\W\d_])(?: ?[-–] ?(?:CH|[^\W\d_]))?|0 ?[-–] ?9|#")
LEAST_LETTERS = 4


@dataclass(slots=True)
class Pagination:
    labels: list[str]  # of every `a` and `button`, in document order
    controls: list[Element]  # those that are not OTHER
    next: str | None
    is_next_sure: bool  # a lone "next" to an unrelated address may lead to the next article
    pages: list[str]
    button: Control | None  # what to click where the list goes on by script alone
    shows_later_page: bool  # by its number


@cache
def shipped_model() -> Forest:
    with files("firmy_crawler.models").joinpath(MODEL_FILE).open("rb") as file:
        return Forest.load(file)


def find_pagination(document: Document, model: Forest | None = None) -> Pagination:
    elements = clickables(document)
    controls = read_controls(document, elements)
    rows = describe(document, controls)
    labels = ["OTHER"] * len(elements)
    for control, label in zip(controls, (model or shipped_model()).predict(rows), strict=True):
        labels[control.position] = label
    usable = [
        (control, labels[control.position], row)
        for control, row in zip(controls, rows, strict=True)
        if not row.get("same page") and "disabled" not in control.marks
        # The small pagers of a forum's threads are pagers too, but not this list's.
        if control.number is None or row["groups alike"] < 3
    ]
    pages = [control.url for control, label, _ in usable if label == "PAGE" and control.url]
    onward = _next_url(document, [entry for entry in usable if entry[0].url])
    button = None if onward else _button([entry for entry in usable if not entry[0].url])
    is_before_end = any(label == "PAGE" and row.get("follows current") for _, label, row in usable)
    paging = [element for element, label in zip(elements, labels, strict=True) if label != "OTHER"]
    is_unrelated = any(
        link.url == onward
        and not (row["near url"] or row["page in url"] or row["group numbers"] or row["keeps url"] == 1)
        for link, _, row in usable
        if link.url
    )
    return Pagination(
        labels, paging, onward, bool(onward) and not is_unrelated, list(dict.fromkeys(pages)), button, is_before_end
    )


def _next_url(document: Document, links: list[tuple[Control, str, Features]]) -> str | None:
    following = next((link.url for link, label, row in links if label == "PAGE" and row.get("follows current")), None)
    for link, label, row in links:
        # On a blog "newer" is labelled NEXT but leads back, and some pagers' "next" jumps ten pages.
        is_next = label == "NEXT" and not _names_other_page(link, row)
        if is_next and "newer" not in link.words and max(row.get("twin", 1), row["step"]) >= 0:
            here, there = stated_page(following or ""), stated_page(link.url or "")
            return following if here is not None and there is not None and here < there else link.url
    unlabelled = (
        link.url
        for link, _, row in links
        if (link.words & {"more", "older", "next"} or "more" in link.marks) and row["page in url"] and row["step"] > 0
        if row["groups alike"] == 1 and not row.get("in menu")
    )
    # WordPress declares the next post, by its number.
    declared = (
        url
        for url, rel in declared_neighbours(document).items()
        if rel == "next" and url and stated_page(url) and "page_id" not in url
        if step(url_tokens(document.url), url_tokens(url)) is not None
    )
    return following or next(unlabelled, None) or next(declared, None)


def _names_other_page(link: Control, row: Features) -> bool:
    """As "Další služby" does. A wrong next page would fail the run, since it holds no more of the list."""
    is_phrase = sum(word.isalpha() for word in link.text.split()) > 1 and "page" not in link.words
    is_in_pager = row["pager named"] or row["group numbers"] or row["declared next"]
    is_counting = (row["page in url"] or row["one step on"]) and row["keeps url"] > 0.7 and not row.get("in menu")
    return is_phrase and not is_in_pager and not is_counting


def _button(buttons: list[tuple[Control, str, Features]]) -> Control | None:
    for button, label, row in buttons:
        if label == "NEXT" or (label == "PAGE" and row.get("follows current")):
            return button
    offers = [
        button
        for button, _, row in buttons
        if not row.get("in widget") and not row.get("in menu") and "other" not in button.words
        if _offers_more(button)
    ]
    # A "show more" on each card unfolds that card.
    return offers[-1] if 0 < len(offers) <= 2 else None


def _offers_more(button: Control) -> bool:
    """Such as "Načíst více" or "Další firmy". A bare "more" or "next" belongs to something else."""
    is_phrase = "next" in button.words and sum(word.isalpha() for word in button.text.split()) > 1
    return "load" in button.marks or is_phrase or ("load" in button.words and bool(button.words & {"more", "next"}))


def letter_index(document: Document) -> list[str]:
    """The pages of a list that is divided by initial letter."""
    labels = ((visible_text(document, link).upper(), link.get("href")) for link in document.root.iter("a"))
    letters = {label: url for label, href in labels if INITIAL.fullmatch(label) and (url := link_url(document, href))}
    urls = list(dict.fromkeys(url for url in letters.values() if owns(document, url) and url != document.url))
    return urls if len(urls) >= LEAST_LETTERS else []
