"""Labels a page's links and buttons NEXT, PREV, PAGE or OTHER with a model, and tells how the page's list goes on.

A control is a link or button that could belong to a pager.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...extraction.reading.document import Document, Element
from .elements import class_and_id, link_url
from .pager_controls import VOCABULARY, Control, read_controls
from .pager_features import ANCESTORS, page_distance, set_features, stated_page, url_tokens

MOST_PAGERS = 2  # A list has a pager above and below it. More of one kind belong to its entries.
SAME_LIST_URL_SHARE = 0.7  # A link to another page of the same list keeps more than this share of the URL.


@dataclass(slots=True)
class Forest:
    """Boosted decision trees as plain arrays of their nodes, which load without pickle or scikit-learn."""

    names: NDArray[np.str_]  # of the features
    labels: NDArray[np.str_]
    bias: NDArray[np.float32]  # by label
    roots: NDArray[np.int32]  # by round and label
    depth: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]  # for a value up to the threshold, and above it; a leaf has itself for both
    value: NDArray[np.float32]

    def predict(self, rows: Sequence[Mapping[str, float]]) -> list[str]:
        """Returns the likeliest label for each row of features. A missing feature is 0."""
        # Many links of a long list have equal features, so each distinct row is predicted once.
        places: dict[tuple[tuple[str, float], ...], int] = {}
        order = [places.setdefault(tuple(row.items()), len(places)) for row in rows]
        names = self.names.tolist()
        values = np.array([row.get(name, 0) for row in map(dict, places) for name in names], dtype=np.float32)
        offsets = np.arange(0, values.size, len(names))[:, None, None]
        nodes = self.roots[None]
        for _ in range(self.depth):
            is_above = values.take(offsets + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + is_above)
        scores = self.value.take(nodes).sum(axis=1) + self.bias
        return list(self.labels[scores.argmax(axis=1)[order]].tolist())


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
    """Returns the pagination model that is installed with the package."""
    with files("firmy_crawler.models").joinpath("pagination.npz").open("rb") as file:
        return Forest(**np.load(file))


def find_pagination(document: Document, model: Forest | None = None) -> Pagination:
    """Labels the page's links and buttons, and picks the link or button that continues the list."""
    controls = read_controls(document)
    set_features(document, controls)
    labels = ["OTHER" for _ in document.root.iter("a", "button")]
    predicted = (model or shipped_model()).predict([control.features for control in controls])
    for control, label in zip(controls, predicted, strict=True):
        labels[control.position] = control.label = label
    usable = [
        control
        for control in controls
        if not control.features.get("same page") and "disabled" not in control.marks
        if control.number is None or control.features["groups alike"] <= MOST_PAGERS
    ]
    links = [control for control in usable if control.url]
    next_url = _next_url(document, links)
    return Pagination(
        labels,
        controls=[control.element for control in controls if control.label != "OTHER"],
        next=next_url,
        is_next_sure=bool(next_url) and all(_stays_in_list(link) for link in links if link.url == next_url),
        pages=list(dict.fromkeys(link.url for link in links if link.url and link.label == "PAGE")),
        button=None if next_url else _next_button([control for control in usable if not control.url]),
        shows_later_page=any(_is_next_number(control) and not _is_inside(control, "slider") for control in usable),
    )


def _next_url(document: Document, links: list[Control]) -> str | None:
    """Returns the URL of the link labelled NEXT, or else of the next number, a "more" link or the head's `rel=next`."""
    following = next((link.url for link in links if _is_next_number(link)), None)
    for link in links:
        # On a blog "newer" is labelled NEXT but leads back, and some pagers' "next" jumps ten pages.
        leads_back = "newer" in link.words or max(link.features.get("pages ahead", 1), link.features["step"]) < 0
        if link.label == "NEXT" and not leads_back and not _leads_to_other_subject(link):
            here, there = stated_page(following or ""), stated_page(link.url or "")
            return following if here is not None and there is not None and here < there else link.url
    unlabelled = (
        link.url
        for link in links
        if (link.words & {"more", "older", "next"} or "more" in link.marks) and not _is_inside(link, "menu")
        if link.features["page in url"] and link.features["step"] > 0 and link.features["groups alike"] == 1
    )
    declared = (
        url
        for link in document.root.iter("link")
        if link.get("rel", "").lower() == "next" and (url := link_url(document, link.get("href")))
        if stated_page(url) and "page_id" not in url  # WordPress also declares the next post, by its `page_id`.
        if page_distance(url_tokens(document.url), url_tokens(url)) is not None
    )
    return following or next(unlabelled, None) or next(declared, None)


def _next_button(buttons: list[Control]) -> Control | None:
    """Returns the "next" or "load more" control that continues the list by script, or None."""
    for button in buttons:
        if (button.label == "NEXT" or _is_next_number(button)) and not _is_inside(button, "slider"):
            return button
    offers = [
        button
        for button in buttons
        if "load" in button.marks or {"load", "more"} <= button.words or ("next" in button.words and _is_phrase(button))
        if "other" not in button.words and not button.features.get("in widget") and not _is_inside(button, "menu")
    ]
    # A "show more" on each card only unfolds that card.
    return offers[-1] if 0 < len(offers) <= MOST_PAGERS else None


def _is_next_number(control: Control) -> bool:
    """Whether the control is labelled PAGE and shows the number after the current page's."""
    return control.label == "PAGE" and bool(control.features.get("follows current"))


def _stays_in_list(link: Control) -> bool:
    """Whether a link's URL, or the page numbers beside the link, show that it leads to a page of the same list."""
    row = link.features
    return bool(row["near url"] or row["page in url"] or row["group numbers"] or row["share of url kept"] == 1)


def _leads_to_other_subject(link: Control) -> bool:
    """Whether a link that seems to say "next" leads to another topic, as "Další služby" (other services) does."""
    row = link.features
    counts_pages = (row["page in url"] or row["one step on"]) and row["share of url kept"] > SAME_LIST_URL_SHARE
    is_paging = row["pager named"] or row["group numbers"] or (counts_pages and not _is_inside(link, "menu"))
    return _is_phrase(link) and "page" not in link.words and not is_paging


def _is_phrase(control: Control) -> bool:
    """Whether the control's label has several words."""
    return sum(word.isalpha() for word in control.text.split()) > 1


def _is_inside(control: Control, kind: str) -> bool:
    """Whether the class or id of the control or of a near ancestor names a `kind`, which is "menu" or "slider"."""
    names = " ".join(map(class_and_id, [control.element, *islice(control.element.iterancestors(), ANCESTORS)]))
    return re.search(VOCABULARY["not_followed"][kind], names.lower()) is not None
