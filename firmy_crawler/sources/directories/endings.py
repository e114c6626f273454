"""Reads what a page says about the rest of its list: its size, its other parts, its end, or a captcha that bars it."""

import re
from collections import Counter
from zlib import crc32

from ...extraction.reading.document import Document
from ...extraction.reading.page import visible_text
from ...text import digits, fold, squeeze
from .cards import Entry
from .elements import class_and_id, is_own_url, link_url, pattern
from .list_pages import ListPage
from .wrapper import Wrapper

LONGEST_NOTICE = 120  # characters; a number in a longer line is prose
FRAME_LINES, FRAME_TITLE_LENGTH = 12, 12  # Pages are compared by this many first lines and characters of the title.
MOST_DIGITS = 12  # of a total
LEAST_LETTERS = 4  # in an index of initial letters


def announced_total(page: ListPage, wrapper: Wrapper) -> int | None:
    """Returns the number of entries that the page says the whole list has."""
    found = re.search(wrapper.total, squeeze(page.document.text)) if wrapper.total else _find_notice(page, "total")
    return int(digits(found[found.lastindex or 0] or "")[:MOST_DIGITS] or 0) if found else None


def shows_later_page(page: ListPage) -> bool:
    """Whether "page 1 of 8", the pager's numbers, a drop-down or a form's button shows that a later page exists."""
    if count := _find_notice(page, "page_count"):
        return int(count[1]) < int(count[2])
    for menu in page.document.root.iter("select"):
        options = list(menu.iter("option"))
        is_named = pattern("endings.page_field").search(
            f"{menu.get('name')} {class_and_id(menu)} {menu.get('onchange')}"
        )
        if (
            is_named
            and [digits(o.text or "") for o in options[:2]] == ["1", "2"]
            and options[-1].get("selected") is None
        ):
            return True
    buttons = page.document.root.xpath(".//input[@type='submit' or @type='button' or @type='image'][not(@disabled)]")
    labels = (fold(button.get("value") or button.get("alt") or "") for button in buttons)
    return page.pagination.shows_later_page or any(map(pattern("endings.next_button").search, labels))


def letter_index(document: Document) -> list[str]:
    """Returns the URLs in the page's A-Z index of the list, or an empty list if it has no such index."""
    labels = ((visible_text(document, link).upper(), link.get("href")) for link in document.root.iter("a"))
    letters = {text: link_url(document, href) for text, href in labels if pattern("endings.initial").fullmatch(text)}
    urls = [url for url in dict.fromkeys(letters.values()) if url and url != document.url and is_own_url(document, url)]
    return urls if len(urls) >= LEAST_LETTERS else []


def frame_of(document: Document) -> list[int]:
    """Returns numbers that identify a page's template: a hash of its title, its count of fields and hashes of lines."""
    fields = len(list(document.root.iter("input", "iframe", "textarea")))
    lines = [_fingerprint(line.text) for line in document.lines[:FRAME_LINES]]
    return [_fingerprint(document.title[:FRAME_TITLE_LENGTH]), fields, *lines]


def is_past_the_end(document: Document, frame: list[int]) -> bool:
    """Whether a page with no entries is an ordinary empty page after the list's end, as opposed to an error page.

    `frame` is the result of `frame_of` for an earlier page with entries, or [] if there was none.
    """
    if is_challenge(document) or not frame:
        return not is_challenge(document)
    title, fields, *lines = frame_of(document)
    is_alike = title == frame[0] and not set(lines).isdisjoint(frame[2:])
    return fields <= frame[1] and not _says(document, "trouble") and (is_alike or _says(document, "nothing_more"))


def is_challenge(document: Document) -> bool:
    """Whether the page asks for a captcha. A captcha in a contact or login form does not count."""
    for element in document.root.iter("div", "iframe", "img", "input", "form"):
        names = " ".join(element.get(name, "") for name in ("class", "id", "src", "name", "action"))
        if pattern("endings.challenge_markup").search(names.lower()):
            form = next(element.iterancestors("form"), element)
            if not form.xpath(".//textarea | .//input[@type='email' or @type='password']"):
                return True
    return _says(document, "challenge")


def entries_by_key(page: ListPage, wrapper: Wrapper) -> dict[int, Entry]:
    """Returns the page's entries by a key that is the same when an entry appears again in this process."""
    lookalikes: Counter[object] = Counter()  # counts the entries that differ only in their digits
    by_key = {}
    for entry in page.entries:
        lookalikes[text := _stable_text(entry, with_words=True)] += 1
        key = (wrapper.entry_number(entry.link) or (entry.link, entry.name)) if entry.link else (text, lookalikes[text])
        by_key[hash(key)] = entry
    return by_key


def page_fingerprint(page: ListPage) -> int:
    """Returns a hash of a page's entries that ignores their order, view counters and session keys."""
    # Where names repeat, as a chain's do, the rest of the text tells the entries apart.
    is_chain = len({entry.name for entry in page.entries}) < len(page.entries)
    return _fingerprint(sorted(_stable_text(entry, with_words=is_chain) for entry in page.entries))


def _stable_text(entry: Entry, with_words: bool) -> str:
    """Returns what is the same in every view of an entry: its name, site and contacts, and optionally all its words."""
    letters = "".join(filter(str.isalpha, entry.text)) if with_words else ""
    return f"{entry.name} {entry.website} {pattern('endings.stable_number').findall(entry.text)} {letters}"


def _fingerprint(value: object) -> int:
    """Returns a hash that, unlike `hash`, is the same in the process that resumes a run."""
    return crc32(repr(value).encode("utf-8", "replace"))


def _says(document: Document, name: str) -> bool:
    """Whether the title or a short line of the main content matches the pattern `endings.<name>`."""
    lines = [document.title, *(line.text for line in document.lines if line.zone == "main")]
    return any(pattern(f"endings.{name}").search(fold(line)) for line in lines if len(line) < 2 * LONGEST_NOTICE)


def _find_notice(page: ListPage, name: str) -> re.Match[str] | None:
    """Returns the first match of the pattern `endings.<name>` in a short line outside the entries and the footer."""
    cards = {element for entry in page.entries for element in entry.card}
    for line in page.document.lines:
        is_notice = line.zone != "footer" and len(line.text) < LONGEST_NOTICE
        found = is_notice and pattern(f"endings.{name}").search(fold(squeeze(line.text)))
        if found and cards.isdisjoint([line.block, *line.block.iterancestors()]):
            return found
    return None
