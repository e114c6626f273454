"""Reads what a page says about the rest of its list: its size, that it has ended, or that a captcha bars it."""

import re
from collections.abc import Iterator

from ....extraction.reading.document import Document
from ....extraction.reading.page import visible_text
from ....text import digits, fold, squeeze
from ..elements import class_and_id, is_own_url, link_url, pattern
from ..list_pages import ListPage
from ..wrapper import Wrapper
from .progress import fingerprint

LONGEST_NOTICE = 120  # characters; a number in a longer line is prose
FRAME_LINES, FRAME_TITLE_LENGTH = 12, 12  # Pages are compared by this many first lines and characters of the title.
MOST_DIGITS = 12  # of a total
INITIAL = re.compile(r"(?:CH|[^\W\d_])(?: ?[-–] ?(?:CH|[^\W\d_]))?|0 ?[-–] ?9|#")
LEAST_LETTERS = 4  # in an index of initial letters
FIELDS = ("input", "iframe", "textarea")


def announced_total(page: ListPage, wrapper: Wrapper) -> int | None:
    """Returns the number of entries that the page says the whole list has."""
    if wrapper.total:
        found = re.search(wrapper.total, squeeze(page.document.text))
    else:
        found = next((match for line in _notices(page) if (match := pattern("endings", "total").search(line))), None)
    return int(digits(found[found.lastindex or 0] or "")[:MOST_DIGITS] or 0) if found else None


def shows_later_page(page: ListPage) -> bool:
    """Whether "page 1 of 8", the pager's numbers or a paging form show that a later page exists."""
    counts = (match for line in _notices(page) if (match := pattern("endings", "page_count").search(line)))
    if count := next(counts, None):
        return int(count[1]) < int(count[2])
    return page.pagination.shows_later_page or _has_paging_form(page.document)


def frame_of(page: ListPage) -> list[int]:
    """Returns a page's frame: the hash of its title's start, its number of form fields and its first lines' hashes.

    `is_past_the_end` uses the frame to recognise the same page with its list empty.
    """
    return [
        fingerprint(page.document.title[:FRAME_TITLE_LENGTH]),
        _field_count(page.document),
        *_first_line_hashes(page.document),
    ]


def is_past_the_end(document: Document, frame: list[int]) -> bool:
    """Whether a page with no entries is the list's own empty page, as opposed to an error or a captcha.

    `frame` is the `frame_of` the list's first page, or is empty if no page has had entries.
    """
    if not frame:  # No earlier page had entries, so there is nothing to compare with.
        return not is_challenge(document)
    title, field_count, *lines = frame
    if _field_count(document) > field_count or is_challenge(document) or _has_phrase(document, "trouble"):
        return False
    is_alike = fingerprint(document.title[:FRAME_TITLE_LENGTH]) == title and not set(lines).isdisjoint(
        _first_line_hashes(document)
    )
    return is_alike or _has_phrase(document, "nothing_more")


def is_challenge(document: Document) -> bool:
    """Whether the page asks for a captcha. A captcha in a contact or login form does not count."""
    if _has_phrase(document, "challenge"):
        return True
    for element in document.root.iter("div", "iframe", "img", "input", "form"):
        names = (
            f"{class_and_id(element)} {element.get('src', '')} {element.get('name', '')} {element.get('action', '')}"
        )
        if pattern("endings", "challenge_markup").search(names.lower()):
            form = next(element.iterancestors("form"), element)
            if not form.xpath(".//textarea | .//input[@type='email' or @type='password']"):
                return True
    return False


def _has_phrase(document: Document, name: str) -> bool:
    """Whether the title or a short line of the main content matches `[endings].<name>` in `data/entries.toml`."""
    lines = [document.title, *(line.text for line in document.lines if line.zone == "main")]
    return any(pattern("endings", name).search(fold(line)) for line in lines if len(line) < 2 * LONGEST_NOTICE)


def _notices(page: ListPage) -> Iterator[str]:
    """Yields the short lines outside the entries and the footer, in lower case without diacritics."""
    inside = {element for entry in page.entries for element in entry.elements}
    for line in page.document.lines:
        is_notice = line.zone != "footer" and len(line.text) < LONGEST_NOTICE and line.block not in inside
        if is_notice and inside.isdisjoint(line.block.iterancestors()):
            yield fold(squeeze(line.text))


def _has_paging_form(document: Document) -> bool:
    """Whether the page has a drop-down of page numbers with later ones left, or a form's "next" button."""
    for menu in document.root.iter("select"):
        options = list(menu.iter("option"))
        numbers = [digits(option.text or "") for option in options]
        is_named = pattern("endings", "page_field").search(
            f"{menu.get('name')} {class_and_id(menu)} {menu.get('onchange')}"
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


def _first_line_hashes(document: Document) -> list[int]:
    return [fingerprint(line.text) for line in document.lines[:FRAME_LINES]]


def letter_index(document: Document) -> list[str]:
    """Returns the URLs in the page's A-Z index of the list, or an empty list if it has no such index."""
    labels = ((visible_text(document, link).upper(), link.get("href")) for link in document.root.iter("a"))
    letters = {label: url for label, href in labels if INITIAL.fullmatch(label) and (url := link_url(document, href))}
    urls = list(dict.fromkeys(url for url in letters.values() if is_own_url(document, url) and url != document.url))
    return urls if len(urls) >= LEAST_LETTERS else []
