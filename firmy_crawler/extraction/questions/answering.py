"""Answers the user's questions from a site's pages, and keeps the sentence and the page behind each answer.

An answer comes from the question's words and links, from its pattern, or from the site's language menu.

A question may have several answers, each with its own words. A finding is one match that supports or denies an answer.
A `Quoter` quotes a sentence without the private phones and e-mail addresses in it.
"""

import logging
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...domains import site_id
from ...items import Site
from ...record import ANSWER_PREFIX, Answer, Company, Evidence
from ...text import fold, squeeze
from ...vocabulary import entries, vocabulary
from ..reading.document import Document, Element
from .phrases import is_negated, phrases_of, questions_fully_read
from .question import PATTERN_SECONDS_PER_SITE, Question, compile_pattern
from .statements import PageText, Quoter, Statement, page_text

_LANGUAGE_CODES = {
    name: names[0] for names in map(entries, vocabulary("languages", __package__)["languages"]) for name in names
}
_MAX_LABEL_LENGTH = 30  # characters
_CZECH_LETTERS = re.compile("[ěřů]")
_LANGUAGE_IN_URL = re.compile(
    r"(?:^|/)(?:index[-_.])?([a-z]{2})(?:\.html?|\.php|/index\.\w+|/)?$|[?&]lang\w*=([a-z]{2})\b"
)
_CZECH_LABELS = ("cs", "cz", "cze", "cesky", "cestina", "czech")

logger = logging.getLogger(__name__)

# These confidences are fixed, not measured. They only decide which answers are put up for checking.
_STATED, _NOT_STATED, _DENIED = 0.95, 0.9, 0.5
_MAX_MATCHES = 50  # of one answer on one page
_MAX_VALUE_LENGTH = 200  # characters that a pattern may capture
MAX_TIMEOUTS = 20  # sites in a row, after which a process gives a pattern up

_timeouts: Counter[str | None] = Counter()  # by pattern


class _Finding(NamedTuple):
    """A statement on a page that supports or denies an answer."""

    value: str  # the answer that it supports, or "" for a plain yes
    statement: Statement
    is_denial: bool


def answer_questions(site: Site, company: Company, documents: list[Document]) -> None:
    """Answers the site's questions from its pages, and sets `company.answers` and their evidence.

    A question that is written as a sentence is left as None, for a language model to answer. If no page was read, every
    answer is None.
    """
    company.answers = {question.name: None for question in site.questions}
    questions = [question for question in site.questions if not question.question]
    if not questions or not documents:
        return
    pages = list(map(page_text, documents)) if any(not question.detect for question in questions) else []
    quoter, were_read = Quoter(site, company), questions_fully_read(site, documents)
    for question in questions:
        if question.detect:
            evidence = _language_evidence(documents[0])
        elif question.pattern:
            evidence = _first_capture(question, pages, quoter)
        else:
            evidence = _best_evidence(_findings(question, pages), quoter)
        if not evidence and not question.pattern and question.name in were_read:
            evidence = [Evidence(False, documents[0].url, "", "regex", _NOT_STATED)]
        if evidence:
            company.answers[question.name] = _answer(evidence)
            company.evidence[ANSWER_PREFIX + question.name] = evidence


def _language_versions(home: Document) -> Iterator[tuple[str, str]]:
    """Yields the code of each language other than Czech that the site is offered in, with the words that show it."""
    declared = _LANGUAGE_CODES.get(home.root.get("lang", "")[:2].lower())
    # Templates often declare English over a Czech text.
    if declared and len(_CZECH_LETTERS.findall(home.text)) < len(home.text) / 1000:
        yield declared, f'lang="{home.root.get("lang", "")[:10]}"'
    elements = list(home.root.iter("link", "a", "area", "button", "option", "span", "li"))
    labels = [_switch_label(element) for element in elements]
    has_switch = any(_folded_label(label) in _CZECH_LABELS for label in labels)
    for element, label in zip(elements, labels, strict=True):
        href = element.get("href", "")
        named = _LANGUAGE_CODES.get(_folded_label(label)) or _LANGUAGE_CODES.get(label.lower())
        if marked := element.get("hreflang") or element.get("data-lang"):
            if code := _LANGUAGE_CODES.get(marked[:2].lower()):
                yield code, label or f'hreflang="{marked[:10]}"'
        elif (code := _language_in_url(href)) and site_id(home.resolve(href) or "") == site_id(home.url):
            yield named or code, label or href[:200]
        elif named and (has_switch or (href and named in ("en", "de") and len(label) != 3)):
            yield named, label


def _switch_label(element: Element) -> str:
    """Returns an element's text, title or image's alt, which in a language menu would name the language.

    Returns "" if that text is too long, or the element has too many children, for an entry of such a menu.
    """
    if len(element) > 3:
        return ""
    text = " ".join("".join(element.itertext()).split())
    text = text or element.get("title") or next((image.get("alt", "") for image in element.iter("img")), "")
    return text if len(text) <= _MAX_LABEL_LENGTH else ""


@lru_cache(maxsize=4096)
def _folded_label(label: str) -> str:
    """Returns the label's words in lower case without diacritics, joined by single spaces."""
    return " ".join(re.findall("[a-z0-9]+", fold(label)))


def _language_in_url(href: str) -> str | None:
    """Returns the language that a URL names, as in /en/ or ?lang=de."""
    found = _LANGUAGE_IN_URL.search(href[:300].lower())
    code = found and _LANGUAGE_CODES.get(found[1] or found[2])
    return None if code in ("it", "hr") else code  # these mostly mean the IT and HR departments


def _answer(evidence: list[Evidence]) -> Answer:
    """Returns the answer that the evidence gives: its text values joined by semicolons, or else True or False."""
    texts = [entry.value for entry in evidence if isinstance(entry.value, str)]
    return "; ".join(texts) or any(entry.value for entry in evidence)


def _language_evidence(home: Document) -> list[Evidence]:
    """Returns one piece of evidence for each other language of the site."""
    shown = dict(reversed(list(_language_versions(home))))  # the first sign of each
    return [Evidence(code, home.url, text, "regex", _STATED, text) for code, text in sorted(shown.items())]


def _findings(question: Question, pages: list[PageText]) -> list[_Finding]:
    """Returns a finding for each match of the question's words and links, sorted as the question lists its answers."""
    answers = {phrase: value for value, phrases in question.words.items() for phrase in phrases}
    wanted, unwanted = phrases_of(*answers, *question.denials), phrases_of(*question.unless)
    found = []
    for page in pages:
        counts: Counter[str] = Counter()
        for phrase, start, end in wanted.find(page.text):
            value = answers.get(phrase, "")
            counts[value] += 1
            if counts[value] <= _MAX_MATCHES:
                statement = Statement.at(page, start, end)
                # The prefix "ne" negates a verb, as in "nehledáme", but "nemoc" (illness) is no negated "moc".
                is_another_word = is_negated(page.text, start) and not statement.is_denied
                if not is_another_word and not unwanted.are_in(statement.sentence):
                    found.append(_Finding(value, statement, phrase not in answers or statement.is_denied))
        found += _findings_in_links(question, page)
    order = list(dict.fromkeys([*question.words, *question.links, ""]))
    return sorted(found, key=lambda finding: order.index(finding.value))


def _findings_in_links(question: Question, page: PageText) -> Iterator[_Finding]:
    """Yields a finding for each of the question's `links` that is part of a URL on the page."""
    for value, parts in question.links.items():
        for part in map(str.lower, parts):
            for address in islice((address for address in page.addresses if part in address.lower()), 1):
                # The rest of an address may hold a person's name or a key.
                start = address.lower().index(part)
                yield _Finding(value, Statement(page.document.url, "", address[start : start + len(part)], ""), False)


def _best_evidence(findings: Iterable[_Finding], quoter: Quoter) -> list[Evidence]:
    """Returns up to two pieces of evidence for each answer: the best statement for it, and the first against it.

    A heading or a menu entry does not count for an answer that is denied elsewhere: "Nemáme volná místa" (We have no
    vacancies) cancels the heading "Volná místa". A whole sentence still counts.
    """
    by_value: dict[str, list[_Finding]] = {}
    for finding in findings:
        by_value.setdefault(finding.value, []).append(finding)
    evidence = []
    for found in by_value.values():
        against = _first_quotable([finding for finding in found if finding.is_denial], quoter)
        stating = [each for each in found if not each.is_denial and not (against and each.statement.is_label)]
        evidence += _first_quotable(sorted(stating, key=lambda finding: finding.statement.is_label), quoter) + against
    return evidence


def _first_quotable(findings: Iterable[_Finding], quoter: Quoter) -> list[Evidence]:
    """Returns evidence from the first finding that can be quoted without a private contact, or []."""
    for value, statement, is_denial in findings:
        if sentence := quoter.quote(statement, value):
            answer, confidence = (False, _DENIED) if is_denial else (value or True, _STATED)
            return [Evidence(answer, statement.page, squeeze(statement.printed), "regex", confidence, sentence)]
    return []


def _first_capture(question: Question, pages: list[PageText], quoter: Quoter) -> list[Evidence]:
    """Returns evidence for the first match of the question's regular expression that can be quoted, or [].

    A match that its sentence does not deny is preferred. A timeout is logged and gives []. After timeouts on
    `MAX_TIMEOUTS` sites in a row, the expression is no longer run.
    """
    if _timeouts[question.pattern] >= MAX_TIMEOUTS:
        return []
    try:
        found = list(_captures(question, pages))
    except TimeoutError:
        _timeouts[question.pattern] += 1
        where = f"on {pages[0].document.url}" + " and is given up" * (_timeouts[question.pattern] == MAX_TIMEOUTS)
        logger.warning("The pattern of “%s” took too long %s. Its answer is unknown.", question.name, where)
        return []
    _timeouts[question.pattern] = 0
    return _first_quotable(sorted(found, key=lambda finding: finding.is_denial), quoter)


def _captures(question: Question, pages: list[PageText]) -> Iterator[_Finding]:
    """Yields a finding for each match of the question's pattern. Raises TimeoutError if the site takes too long."""
    pattern, unwanted = compile_pattern(question.pattern or ""), phrases_of(*question.unless)
    deadline = time.monotonic() + PATTERN_SECONDS_PER_SITE
    for page in pages:
        matches = pattern.finditer(page.text, timeout=max(0.001, deadline - time.monotonic()))
        for match in list(islice(matches, _MAX_MATCHES)):
            group = next((index for index, text in enumerate(match.groups(), 1) if text), 0)
            statement = Statement.at(page, *match.span(group))
            value = squeeze(statement.printed)
            is_captured = 0 < len(value) <= _MAX_VALUE_LENGTH and (group or not pattern.groups)
            if is_captured and not unwanted.are_in(statement.sentence):
                yield _Finding(value, statement, statement.is_denied)
