"""Adds `description`, `cms`, `is_shop` and `closure` to a record, and says so if a page was not read whole."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...messages import Message, joined
from ...record import Company, Evidence
from ...text import UPPER, compact, fold, squeeze, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from ..aggregation.redaction import without_contacts
from ..reading.document import Document
from .platforms import only_sells, platform_of, sign_of_a_shop

# Finds a notice on the home page that the company has ceased trading.


_CLOSURE_WORDING = {name: " ".join(text.split()) for name, text in vocabulary("closure", __package__).items()}
_NOTICE, _RULED_OUT, _LIMITED = (
    re.compile(_CLOSURE_WORDING[name].format_map(_CLOSURE_WORDING), re.VERBOSE)
    for name in ("notice", "ruled_out", "limited")
)
_NO_NAME = re.compile(_CLOSURE_WORDING["no_name"].format_map(_CLOSURE_WORDING), re.VERBOSE)
_SENTENCE_END = re.compile(r"(?<=[a-z]{4})[.!] |\n")
_REACH = 200  # characters on either side of a notice, within which its sentence is sought


def closure_notice(home: Document, company: Company) -> str | None:
    """Returns the notice as printed, without the rest of its sentence, which may name a person's contacts."""
    text = home.folded
    for found in _NOTICE.finditer(text) if "konc" in text else ():
        before = _SENTENCE_END.split(text[max(0, found.start() - _REACH) : found.start()])[-1]
        after = _SENTENCE_END.split(text[found.end() - 4 : found.end() + _REACH])[0][4:]
        if _RULED_OUT.search(f"{before} {found[0]}") or _LIMITED.match(after) or after.rstrip().endswith("?"):
            continue
        if not found["third_person"] or _is_about(before, company):
            return squeeze(home.text[found.start() : found.end()])
    return None


def _is_about(subject: str, company: Company) -> bool:
    """Whether the words before the verb mean the site's own company, and not a supplier or a predecessor."""
    clause = re.split(r"\bze\b|:", subject)[-1]
    names = words(_NO_NAME.sub(" ", clause))
    own = compact(f"{company.company_name or ''} {company.trade_name or ''} {company.id}")
    if names:
        return all(name in own for name in names) and any(len(name) > 2 for name in names)
    return bool(re.search(_CLOSURE_WORDING["company"], clause, re.VERBOSE))


# Picks the one sentence in which a site best says what its operator does.


SHORTEST, LONGEST = 20, 300  # characters
_FIRST_PARAGRAPHS = 10  # of a page; further down it speaks of single products and news
_FIRST_SENTENCES = 3
_SHORTEST_PARAGRAPH = 45
_SUMMARY, _TITLE, _TEXT = 1.5, 1.0, 0.6
_ENOUGH = 2.0
CLEAR = 2.5  # no better sentence than this is looked for

_WORDING = vocabulary("wording", __package__)["description"]
_ABBREVIATIONS = folded_set(_WORDING["abbreviations"])
_find_cues = phrase_finder({kind: _WORDING[kind] for kind in ("doing", "trade", "other")})
_FULL_STOP = re.compile(rf"[.!?]+ (?=[{UPPER}0-9„])")
_DATE_ADDRESS_OR_MARKUP = re.compile(
    r"\b\d\d?\.(?:[ –-]?\d\d?\.| \w+ 20\d\d)|\d/\d+\w?,|\b\d{3} \d\d\b|[<>{}#\ufffd]|&\w+;|https?:"
)


class Sentence(NamedTuple):
    score: float
    text: str
    page: Document
    is_metadata: bool


def description_of(documents: list[Document]) -> Sentence | None:
    home, best = documents[0], None
    summary = home.meta.get("description") or home.meta.get("og:description", "")
    pages = [home, *(document for document in documents if document.kind == "about")][:2]
    for found in chain(_scored(summary, home, _SUMMARY, is_metadata=True), *map(_in_text, pages)):
        if found.score >= CLEAR:
            return found
        if not best or found.score > best.score:
            best = found
    return best or next(_scored(home.title, home, _TITLE, is_metadata=True), None)


def _in_text(page: Document) -> Iterator[Sentence]:
    paragraphs = (line.text for line in page.lines if len(line.text) >= _SHORTEST_PARAGRAPH and line.zone != "nav")
    for number, paragraph in enumerate(islice(paragraphs, _FIRST_PARAGRAPHS)):
        yield from _scored(paragraph, page, _TEXT - 0.08 * number, is_metadata=False)


def _scored(paragraph: str, page: Document, start: float, is_metadata: bool) -> Iterator[Sentence]:
    """The sentences that are good enough. `start` is what the paragraph's place is worth."""
    for number, text in enumerate(islice(_sentences(squeeze(paragraph[: 3 * LONGEST])), _FIRST_SENTENCES)):
        is_cut = (text[0].islower() and not is_metadata) or text.endswith(("?", ":", ",", "…", "..."))
        if not SHORTEST <= len(text) <= LONGEST or is_cut or not text.isprintable():
            continue
        kinds = [kind for kind, _ in set(_find_cues(text))]
        trades = min(kinds.count("trade"), 3)
        score = start - 0.4 * number + 1.5 * ("doing" in kinds) + (0.5 + 0.5 * trades if trades else 0)
        # A summary's first sentence is about the site even in words that no list has.
        is_summary = start == _SUMMARY and not number and len(text) > 2 * SHORTEST
        score += 0.5 * is_summary
        if score >= _ENOUGH and "other" not in kinds and _is_plain(text):
            yield Sentence(score, text, page, is_metadata)


def _is_plain(text: str) -> bool:
    return not _DATE_ADDRESS_OR_MARKUP.search(text) and without_contacts(text, set()) == text


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for stop in _FULL_STOP.finditer(paragraph):
        word = paragraph[start : stop.start()].rpartition(" ")[2].rpartition(".")[2].lstrip("(")
        is_short_form = len(word) == 1 or (word.isdigit() and len(word) < 3) or fold(word) in _ABBREVIATIONS
        if not is_short_form:
            yield paragraph[start : stop.end() - 1]
            start = stop.end()
    if paragraph:
        yield paragraph[start:]


# These come from rules, which give no probability of their own.
CONFIDENCE = 0.9
DOUBTFUL = 0.7


def add_profile(company: Company, documents: list[Document]) -> None:
    """Takes the site's pages, the home page first."""
    if not documents:
        return
    home = documents[0]
    if sentence := description_of(documents):
        method = "metadata" if sentence.is_metadata else "regex"
        confidence = CONFIDENCE if sentence.score >= CLEAR else DOUBTFUL
        _put(company, "description", Evidence(sentence.text, sentence.page.url, sentence.text, method, confidence))
    if platform := platform_of(home):
        _put(company, "cms", Evidence(platform[0], home.url, platform[1], "regex", CONFIDENCE))
    if notice := closure_notice(home, company):
        _put(company, "closure", Evidence(notice, home.url, notice, "regex", CONFIDENCE))
    company.is_shop = False
    if sign := platform[1] if platform and only_sells(platform[0]) else sign_of_a_shop(home):
        _put(company, "is_shop", Evidence(True, home.url, sign[:100], "regex", CONFIDENCE))


def note_unread(company: Company, documents: list[Document]) -> None:
    """Makes the record `partial` if a limit of reading left out a part of any page."""
    if causes := [
        Message("record.page_cut", url=document.url, cause=document.unread) for document in documents if document.unread
    ]:
        earlier = company.status_detail if company.status != "no_data" else None
        company.status = "partial"
        company.status_detail = joined([earlier, *(c for c in causes if c not in (earlier or ""))])


def _put(company: Company, field: str, evidence: Evidence) -> None:
    setattr(company, field, evidence.value)
    company.evidence[field] = [evidence]
