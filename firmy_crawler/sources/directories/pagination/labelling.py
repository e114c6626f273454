"""Labels a page's links and buttons NEXT, PREV, PAGE or OTHER, and tells how its list goes on.

A control is a link or button that could belong to a pager, and its `row` holds the features that the model sees.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice

from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ....vocabulary import vocabulary
from ..elements import class_and_id, clickables, is_own_url, link_url
from .controls import Control, read_controls
from .features import ANCESTORS, Features, declared_neighbours, describe, page_distance, stated_page, url_tokens
from .forest import Forest

MODEL_FILE = "pagination.npz"
INITIAL = re.compile(r"(?:CH|[^\W\d_])(?: ?[-–] ?(?:CH|[^\W\d_]))?|0 ?[-–] ?9|#")
LEAST_LETTERS = 4  # in an index of initial letters
MOST_PAGERS = 2  # A list has a pager above and below it. More of one kind belong to its entries.
SAME_LIST_URL_SHARE = 0.7  # A link to another page of the same list keeps more than this share of the URL.
Labelled = tuple[Control, str, Features]


@dataclass(slots=True)
class Pagination:
    """What a page's links and buttons say about the other pages of its list."""

    labels: list[str]  # of every `a` and `button`, in document order
    controls: list[Element]  # those that are not OTHER
    next: str | None  # the next page's URL
    is_next_sure: bool  # False for a lone "next" to an unrelated URL, which may be the next article.
    pages: list[str]  # the URLs of the links labelled PAGE
    button: Control | None  # what to click where the list goes on by script alone
    shows_later_page: bool  # the pager shows the number after the current one


@cache
def shipped_model() -> Forest:
    with files("firmy_crawler.models").joinpath(MODEL_FILE).open("rb") as file:
        return Forest.load(file)


def find_pagination(document: Document, model: Forest | None = None) -> Pagination:
    """Labels the page's links and buttons, and picks the link or button that continues the list."""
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
        if control.number is None or row["groups alike"] <= MOST_PAGERS
    ]
    pages = [control.url for control, label, _ in usable if label == "PAGE" and control.url]
    next_url = _next_url(document, [entry for entry in usable if entry[0].url])
    button = None if next_url else _button([entry for entry in usable if not entry[0].url])
    shows_later_page = any(
        label == "PAGE" and row.get("follows current") and not _is_inside(link, "slider") for link, label, row in usable
    )
    paging = [element for element, label in zip(elements, labels, strict=True) if label != "OTHER"]
    is_unrelated = any(
        link.url == next_url
        and not (row["near url"] or row["page in url"] or row["group numbers"] or row["share of url kept"] == 1)
        for link, _, row in usable
        if link.url
    )
    is_sure = bool(next_url) and not is_unrelated
    return Pagination(labels, paging, next_url, is_sure, list(dict.fromkeys(pages)), button, shows_later_page)


def _next_url(document: Document, links: list[Labelled]) -> str | None:
    """Returns the next page's URL, or None.

    It is that of the link labelled NEXT, or else of the number after the current page's, of a "more" link, or of the
    head's `rel=next`.
    """
    following = next((link.url for link, label, row in links if label == "PAGE" and row.get("follows current")), None)
    for link, label, row in links:
        # On a blog "newer" is labelled NEXT but leads back, and some pagers' "next" jumps ten pages.
        is_next = label == "NEXT" and not _leads_to_other_subject(link, row)
        if is_next and "newer" not in link.words and max(row.get("pages ahead", 1), row["step"]) >= 0:
            here, there = stated_page(following or ""), stated_page(link.url or "")
            return following if here is not None and there is not None and here < there else link.url
    unlabelled = (
        link.url
        for link, _, row in links
        if (link.words & {"more", "older", "next"} or "more" in link.marks) and row["page in url"] and row["step"] > 0
        if row["groups alike"] == 1 and not _is_inside(link, "menu")
    )
    # WordPress also declares the next post, whose address has a `page_id`.
    declared = (
        url
        for url, rel in declared_neighbours(document).items()
        if rel == "next" and url and stated_page(url) and "page_id" not in url
        if page_distance(url_tokens(document.url), url_tokens(url)) is not None
    )
    return following or next(unlabelled, None) or next(declared, None)


def _leads_to_other_subject(link: Control, row: Features) -> bool:
    """Whether a link that seems to say "next" leads to another topic, as "Další služby" (other services) does.

    Following it would fail the run, as its page holds none of the list.
    """
    is_phrase = sum(word.isalpha() for word in link.text.split()) > 1 and "page" not in link.words
    is_in_pager = row["pager named"] or row["group numbers"] or row["declared next"]
    is_counting = (
        (row["page in url"] or row["one step on"])
        and row["share of url kept"] > SAME_LIST_URL_SHARE
        and not _is_inside(link, "menu")
    )
    return is_phrase and not is_in_pager and not is_counting


def _button(buttons: list[Labelled]) -> Control | None:
    """Returns the "next" or "load more" control that continues the list by script, or None."""
    for button, label, row in buttons:
        is_next = label == "NEXT" or (label == "PAGE" and row.get("follows current"))
        if is_next and not _is_inside(button, "slider"):
            return button
    offers = [
        button
        for button, _, row in buttons
        if "other" not in button.words and _offers_more(button)
        if not row.get("in widget") and not _is_inside(button, "menu")
    ]
    # A "show more" on each card only unfolds that card.
    return offers[-1] if 0 < len(offers) <= MOST_PAGERS else None


def _is_inside(control: Control, kind: str) -> bool:
    """Whether the class or id of the control or of a near ancestor names a `kind`, which is "menu" or "slider"."""
    names = " ".join(map(class_and_id, [control.element, *islice(control.element.iterancestors(), ANCESTORS)]))
    return re.search(vocabulary("pagination", __package__)["not_followed"][kind], names.lower()) is not None


def _offers_more(button: Control) -> bool:
    """Whether the button offers more entries, as "Načíst více" (load more) or "Další firmy" (more firms) does.

    A label of only "more" or "next" is not enough.
    """
    is_phrase = "next" in button.words and sum(word.isalpha() for word in button.text.split()) > 1
    return "load" in button.marks or is_phrase or ("load" in button.words and bool(button.words & {"more", "next"}))


def letter_index(document: Document) -> list[str]:
    """Returns the URLs in the page's A-Z index of the list, or an empty list if it has no such index."""
    labels = ((visible_text(document, link).upper(), link.get("href")) for link in document.root.iter("a"))
    letters = {label: url for label, href in labels if INITIAL.fullmatch(label) and (url := link_url(document, href))}
    urls = list(dict.fromkeys(url for url in letters.values() if is_own_url(document, url) and url != document.url))
    return urls if len(urls) >= LEAST_LETTERS else []
