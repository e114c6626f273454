"""What a page says about the rest of its list: how much there is, that there is no more, or that we may not see it."""

import re
from collections.abc import Iterator

from ....extraction.reading.document import Document
from ....text import digits, fold, squeeze
from ..elements import names_of, pattern
from ..list_pages import ListPage
from ..wrappers.wrapper import Wrapper
from .novelty import fingerprint

LONGEST_NOTICE = 120  # characters; a number in a longer line is prose
FRAME_LINES = 12
FIELDS = ("input", "iframe", "textarea")


def announced_total(page: ListPage, wrapper: Wrapper) -> int | None:
    """The number of entries that the whole list is said to have."""
    if wrapper.total:
        found = re.search(wrapper.total, squeeze(page.document.text))
    else:
        found = next((match for line in _notices(page) if (match := pattern("endings", "total").search(line))), None)
    return int(digits(found[found.lastindex or 0] or "")[:12] or 0) if found else None


def shows_later_page(page: ListPage) -> bool:
    """By the pager's numbers, by "page 1 of 8", or by a form that turns the pages."""
    counts = (match for line in _notices(page) if (match := pattern("endings", "page_count").search(line)))
    if count := next(counts, None):
        return int(count[1]) < int(count[2])
    return page.pagination.shows_later_page or _has_paging_form(page.document)


def frame_of(page: ListPage) -> list[int]:
    """By which a later page is known for the same one with its list empty."""
    return [fingerprint(page.document.title[:12]), _field_count(page.document), *_first_lines(page.document)]


def is_past_the_end(document: Document, frame: list[int]) -> bool:
    """Whether a page with no entries is the list's own, as opposed to an error or a question put in its place."""
    if not frame:  # nothing to compare it with
        return not is_challenge(document)
    title, field_count, *lines = frame
    if _field_count(document) > field_count or is_challenge(document) or _says(document, "trouble"):
        return False
    is_alike = fingerprint(document.title[:12]) == title and not set(lines).isdisjoint(_first_lines(document))
    return is_alike or _says(document, "nothing_more")


def is_challenge(document: Document) -> bool:
    """A captcha. One in a form that also asks for a message or an address guards only that form."""
    if _says(document, "challenge"):
        return True
    for element in document.root.iter("div", "iframe", "img", "input", "form"):
        names = f"{names_of(element)} {element.get('src', '')} {element.get('name', '')} {element.get('action', '')}"
        if pattern("endings", "challenge_markup").search(names.lower()):
            form = next(element.iterancestors("form"), element)
            if not form.xpath(".//textarea | .//input[@type='email' or @type='password']"):
                return True
    return False


def _says(document: Document, phrase: str) -> bool:
    lines = [document.title, *(line.text for line in document.lines if line.zone == "main")]
    return any(pattern("endings", phrase).search(fold(line)) for line in lines if len(line) < 2 * LONGEST_NOTICE)


def _notices(page: ListPage) -> Iterator[str]:
    """The short lines outside the entries, folded."""
    inside = {element for entry in page.entries for element in entry.elements}
    for line in page.document.lines:
        is_notice = line.zone != "footer" and len(line.text) < LONGEST_NOTICE and line.block not in inside
        if is_notice and inside.isdisjoint(line.block.iterancestors()):
            yield fold(squeeze(line.text))


def _has_paging_form(document: Document) -> bool:
    for menu in document.root.iter("select"):
        options = list(menu.iter("option"))
        numbers = [digits(option.text or "") for option in options]
        is_named = pattern("endings", "page_field").search(
            f"{menu.get('name')} {names_of(menu)} {menu.get('onchange')}"
        )
        if is_named and numbers[:2] == ["1", "2"] and options[-1].get("selected") is None:
            return True
    return any(
        button.get("type") in ("submit", "button", "image")
        and button.get("disabled") is None
        and pattern("endings", "next_button").search(fold(button.get("value") or button.get("alt") or ""))
        for button in document.root.iter("input")
    )


def _field_count(document: Document) -> int:
    return sum(1 for _ in document.root.iter(*FIELDS))


def _first_lines(document: Document) -> list[int]:
    return [fingerprint(line.text) for line in document.lines[:FRAME_LINES]]
