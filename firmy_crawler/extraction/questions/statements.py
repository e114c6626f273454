"""Reads what a page states: all its text, the sentence around a match, and whether that sentence denies the match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...items import Site
from ...record import Company
from ...text import compact, digits, fold, squeeze
from ...vocabulary import vocabulary
from ..aggregation.redaction import GAP, public_values, without_contacts
from ..reading.cleaning import clean
from ..reading.document import SEAM, Document
from ..reading.page import read_part

_SENTENCE_REACH = 400  # characters on either side of a match, within which its sentence is sought
_QUOTE_REACH = 110  # characters that a quote keeps on either side of the match
_MIN_SENTENCE_WORDS = 5  # words; a shorter text is a label, such as a heading or a menu entry

_SENTENCE_END = re.compile(r"\n|(?:(?<=\w{4})|(?<=[A-Z\d]{3})|(?<=[)“\"]))\.+ (?=[^\Wa-zà-ž\d])|[!?]+(?: |$)| [|•·] ")
_BEFORE_A_PHONE = re.compile(r"(?:\+|\b(?:tel|telefon|mob|mobil|gsm|phone|volejte)\b)[\W\d]*$")
_DENIAL = vocabulary("wording", __package__)["denial"]
_IN_CLAUSE = re.compile(rf"\b(?:{_DENIAL['in_clause']})\b", re.VERBOSE)
_VERB = re.compile(rf"\b(?:{_DENIAL['verb']}|{_DENIAL['in_clause']})\b", re.VERBOSE)
_JUST_BEFORE = re.compile(rf"\b(?:{_DENIAL['just_before']}) (?:moznosti )?$")
_JUST_AFTER = re.compile(rf"\W*(?:{_DENIAL['just_after']})\W*$")
_REPLY = re.compile(rf"\W*(?:{_DENIAL['reply']})\b")
_NEW_CLAUSE = re.compile(rf",\ (?:{_DENIAL['new_clause']})\b|;|\ -\ (?!ne)|[()]", re.VERBOSE)


@dataclass(frozen=True, slots=True)
class PageText:
    """All the text of a page in which questions look for their words."""

    document: Document
    text: str  # the visible lines, then the title and the labels of images and links, each on a line
    addresses: list[str]  # where its links, frames and scripts lead


@dataclass(frozen=True, slots=True)
class Statement:
    """A match in a page's text, with the rest of its sentence."""

    page: str
    before: str
    printed: str
    after: str
    following: str = ""  # the text after the sentence

    @classmethod
    def at(cls, page: PageText, start: int, end: int) -> "Statement":
        """Returns the statement around the match from `start` to `end` of a page's text."""
        head, tail = page.text[max(0, start - _SENTENCE_REACH) : start], page.text[end : end + _SENTENCE_REACH]
        # The match's own first and last letters are searched too, since they tell whether a sentence ends beside it.
        starts = [found.end() for found in _SENTENCE_END.finditer(head + page.text[start : start + 1])]
        match_end = page.text[max(start, end - 4) : end]
        ending = _SENTENCE_END.search(match_end + tail, len(match_end))
        stop = ending.end() - len(match_end) if ending else len(tail)
        before = head[starts[-1] :] if starts else head
        return cls(page.document.url, before, page.text[start:end], tail[:stop], tail[stop:])

    @property
    def sentence(self) -> str:
        """Returns the whole sentence that holds the match."""
        return self.before + self.printed + self.after

    @property
    def is_label(self) -> bool:
        """Tells whether the sentence is so short that it is only a heading or a menu entry."""
        return len(self.sentence.split()) < _MIN_SENTENCE_WORDS

    @property
    def is_denied(self) -> bool:
        """Tells whether the match is negated in its clause, or stands in a question to which the page replies no."""
        if self.after.rstrip().endswith("?"):  # as in a list of frequent questions
            return bool(_REPLY.match(fold(self.following)))
        *earlier, before = _NEW_CLAUSE.split(fold(self.before))[-1].split(",")
        after, *later = _NEW_CLAUSE.split(fold(self.after))[0].split(",")
        printed = fold(self.printed)
        if before.endswith("ne"):
            return bool(_IN_CLAUSE.match(f"ne{printed}"))
        if _JUST_BEFORE.search(before) or _JUST_AFTER.match(after) or _IN_CLAUSE.search(f"{before} {after}"):
            return True
        # Between commas and without a verb of its own, the match is an entry of a list, and takes the nearest verb.
        parts = [f"{before}{printed}{after}", *reversed(earlier), *later]
        governing = next((part for part in parts if _VERB.search(part)), parts[0])
        return governing != parts[0] and bool(_IN_CLAUSE.search(governing))


class Quoter:
    """Quotes a site's statements without any phone number or e-mail address that its record leaves out."""

    def __init__(self, site: Site, company: Company) -> None:
        """Lists the site's private contacts, which are those that the rules found and the record does not hold."""
        self._public = public_values(company)
        contacts = [found for found in site.candidates if found.field in ("phones", "emails")]
        private = [found for found in contacts if found.value.removeprefix("+420") not in self._public]
        # The rules also know contacts of no usual shape, such as the shortened second number of a pair.
        printed = {found.document.text[found.start : found.end].replace(SEAM, " ") for found in private}
        self._private = sorted(filter(None, printed), key=len, reverse=True)

    def quote(self, statement: Statement, value: str = "") -> str | None:
        """Returns the statement's sentence, shortened and without private contacts, or None if the match is private.

        `value` is the answer that the statement supports. It stays in the quote even if it is a long number, unless it
        looks like a phone.
        """
        is_phone = value.startswith("+") or _BEFORE_A_PHONE.search(fold(statement.before))
        sentence = statement.sentence
        for contact in self._private:
            sentence = sentence.replace(contact, GAP)
        sentence = without_contacts(sentence, self._public if is_phone else self._public | {digits(value)})
        before, printed, after = sentence.partition(statement.printed)
        if not printed:
            return None
        if len(before) > _QUOTE_REACH:
            before = GAP + before[-_QUOTE_REACH:].partition(" ")[2]
        if len(after) > _QUOTE_REACH:
            after = after[:_QUOTE_REACH].rpartition(" ")[0] + GAP
        return squeeze((before + printed + after).replace("\t", " · ")).rstrip(" |•·")


def page_text(document: Document) -> PageText:
    """Returns all of a page's text and link addresses, for questions to search.

    It reads the page again, because the first reading skips menus and grids, which hold no company details.
    """
    body = [element for element in document.root if element.tag != "head"]
    text = "\n".join(_lines_with_menus_split(read_part(document, *body))).replace(SEAM, " ") if body else ""
    labels, addresses = [document.title], []
    for element in document.root.iter("img", "area", "a", "svg", "i", "iframe", "script"):
        labels += filter(None, map(element.get, ("alt", "title", "aria-label")))
        if element.tag == "svg":
            labels.append(element.findtext("title") or "")
        elif element.tag != "img" and (address := element.get("href") or element.get("src")):
            addresses.append(address[:500])
    lines = [squeeze(clean(label[:_SENTENCE_REACH])) for label in dict.fromkeys(labels)]
    return PageText(document, "\n".join([text, *lines]), addresses)


def _lines_with_menus_split(page: Document) -> Iterator[str]:
    """Yields the page's lines. A line of links alone is a menu and no sentence, so each entry becomes a line."""
    links: dict[int, list[str]] = {}
    for link in page.links:
        links.setdefault(link.line, []).append(link.text)
    for index, line in enumerate(page.lines):
        entries = links.get(index, ())
        is_menu = len(entries) > 1 and compact("".join(entries)) == compact(line.text)
        yield from map(clean, entries) if is_menu else [line.text]
