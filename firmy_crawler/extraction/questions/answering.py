"""Answers the user's questions from a site's pages, and keeps the sentence and the page behind each answer."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ...items import Site
from ...record import ANSWER_PREFIX, Answer, Company, Evidence
from ...text import squeeze
from ..reading.document import Document
from .languages import language_versions
from .pages import fully_read
from .patterns import SECONDS_A_SITE, compiled
from .phrases import is_negated, phrases_of
from .question import Question
from .statements import PageText, Quoter, Statement, page_text

logger = logging.getLogger(__name__)

# These confidences are fixed, not measured. They only decide which answers are put up for checking.
STATED, NOT_STATED, DENIED = 0.95, 0.9, 0.5
MAX_MATCHES = 50  # of one answer on one page
MAX_VALUE = 200  # characters that a pattern may capture
MAX_TIMEOUTS = 20  # sites in a row, after which a process gives a pattern up

_timeouts: Counter[str | None] = Counter()  # by pattern


class _Finding(NamedTuple):
    value: str  # the answer that it supports, or "" for a plain yes
    statement: Statement
    is_denial: bool


def answer_questions(site: Site, company: Company, documents: list[Document]) -> None:
    """A question in plain words stays unknown, for a language model to answer. So do all, where no page was read."""
    company.answers = {question.name: None for question in site.questions}
    questions = [question for question in site.questions if not question.question]
    if not questions or not documents:
        return
    pages = list(map(page_text, documents)) if any(not question.detect for question in questions) else []
    quoter, were_read = Quoter(site, company), fully_read(site, documents)
    for question in questions:
        if question.detect:
            evidence = _languages(documents[0])
        elif question.pattern:
            evidence = _first_capture(question, pages, quoter)
        else:
            evidence = _weighed(_findings(question, pages), quoter)
        if not evidence and not question.pattern and question.name in were_read:
            evidence = [Evidence(False, documents[0].url, "", "regex", NOT_STATED)]
        if evidence:
            company.answers[question.name] = _answer(evidence)
            company.evidence[ANSWER_PREFIX + question.name] = evidence


def _answer(evidence: list[Evidence]) -> Answer:
    texts = [entry.value for entry in evidence if isinstance(entry.value, str)]
    return "; ".join(texts) or any(entry.value for entry in evidence)


def _languages(home: Document) -> list[Evidence]:
    shown = dict(reversed(list(language_versions(home))))  # the first sign of each
    return [Evidence(code, home.url, text, "regex", STATED, text) for code, text in sorted(shown.items())]


def _findings(question: Question, pages: list[PageText]) -> list[_Finding]:
    """In the order of the question's answers, so that a list of them does not depend on the order of the pages."""
    answers = {phrase: value for value, phrases in question.words.items() for phrase in phrases}
    wanted, unwanted = phrases_of(*answers, *question.denials), phrases_of(*question.unless)
    found = []
    for page in pages:
        counts: Counter[str] = Counter()
        for phrase, start, end in wanted.find(page.text):
            value = answers.get(phrase, "")
            counts[value] += 1
            if counts[value] <= MAX_MATCHES:
                statement = Statement.at(page, start, end)
                # "nehledáme" denies "hledáme", but "nemoc" says nothing of "moc".
                is_another_word = is_negated(page.text, start) and not statement.is_denied
                if not is_another_word and not unwanted.are_in(statement.sentence):
                    found.append(_Finding(value, statement, phrase not in answers or statement.is_denied))
        found += _linked(question, page)
    order = list(dict.fromkeys([*question.words, *question.links, ""]))
    return sorted(found, key=lambda finding: order.index(finding.value))


def _linked(question: Question, page: PageText) -> Iterator[_Finding]:
    for value, parts in question.links.items():
        for part in map(str.lower, parts):
            for address in islice((address for address in page.addresses if part in address.lower()), 1):
                # The rest of an address may hold a person's name or a key.
                start = address.lower().index(part)
                yield _Finding(value, Statement(page.document.url, "", address[start : start + len(part)], ""), False)


def _weighed(findings: Iterable[_Finding], quoter: Quoter) -> list[Evidence]:
    """For each answer, the best statement for it and the first against it.

    A denial outweighs a mere label, as "Nemáme volná místa" does the heading "Volná místa", but not a whole sentence.
    """
    by_value: dict[str, list[_Finding]] = {}
    for finding in findings:
        by_value.setdefault(finding.value, []).append(finding)
    evidence = []
    for found in by_value.values():
        against = _first_quoted([finding for finding in found if finding.is_denial], quoter)
        stating = [each for each in found if not each.is_denial and not (against and each.statement.is_label)]
        evidence += _first_quoted(sorted(stating, key=lambda finding: finding.statement.is_label), quoter) + against
    return evidence


def _first_quoted(findings: Iterable[_Finding], quoter: Quoter) -> list[Evidence]:
    for value, statement, is_denial in findings:
        if sentence := quoter.quote(statement, value):
            answer, confidence = (False, DENIED) if is_denial else (value or True, STATED)
            return [Evidence(answer, statement.page, squeeze(statement.printed), "regex", confidence, sentence)]
    return []


def _first_capture(question: Question, pages: list[PageText], quoter: Quoter) -> list[Evidence]:
    """A pattern that runs out of time leaves the answer unknown, and says so in the log."""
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
    return _first_quoted(sorted(found, key=lambda finding: finding.is_denial), quoter)


def _captures(question: Question, pages: list[PageText]) -> Iterator[_Finding]:
    pattern, unwanted = compiled(question.pattern or ""), phrases_of(*question.unless)
    deadline = time.monotonic() + SECONDS_A_SITE
    for page in pages:
        matches = pattern.finditer(page.text, timeout=max(0.001, deadline - time.monotonic()))
        for match in list(islice(matches, MAX_MATCHES)):
            group = next((index for index, text in enumerate(match.groups(), 1) if text), 0)
            statement = Statement.at(page, *match.span(group))
            value = squeeze(statement.printed)
            is_captured = 0 < len(value) <= MAX_VALUE and (group or not pattern.groups)
            if is_captured and not unwanted.are_in(statement.sentence):
                yield _Finding(value, statement, statement.is_denied)
