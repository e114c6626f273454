"""The data classes of a crawl: the companies that a spider finds (leads), and their fetched sites and pages."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from .record import Company, Evidence, Listing, Status

if TYPE_CHECKING:
    from .extraction.candidates.candidate import Candidate
    from .extraction.questions.question import Question
    from .extraction.reading.document import Document
    from .extraction.scoring.options import Option

# Why a stored outcome is worth a retry. `silent`: nothing answered. `unread`: a candidate site could not be read.
# `unasked`: a search had nothing to try. `crashed`: our code failed on the site.
RetryReason = Literal["silent", "unread", "unasked", "crashed"]


@dataclass(frozen=True, slots=True)
class Wanted:
    """A company whose website is looked for, as the user's row and the register describe it."""

    names: tuple[str, ...] = ()
    company_in: str | None = None
    town: str | None = None
    postcode: str | None = None
    address: str | None = None
    phones: tuple[str, ...] = ()
    has_namesake: bool = False  # the list gives its name to several IČOs
    mail_domains: tuple[str, ...] = ()  # of its e-mail addresses, without freemail services
    missed_on: str | None = None  # the day on which a recent search found nothing; its guesses are not tried again


@dataclass(slots=True)
class Lead:
    """A company that discovery found: an entry of a directory or a row of the user's list."""

    website: str | None  # a URL or a bare host; None where the entry or row names no site
    listing: Listing | None = None
    row: dict[str, str] | None = None  # the user's own cells, by column
    problem: str | None = None  # why there is no website, for status_detail
    wanted: Wanted | None = None  # set if the website is to be looked for


@dataclass(slots=True)
class Page:
    url: str
    content: str = field(repr=False)
    document: Document | None = field(default=None, repr=False)  # set by read_page, so that a page is parsed once


def address_order(page: Page) -> tuple[int, str]:
    """Returns a key that sorts pages by the length of their URL, and then alphabetically.

    Crawled and saved pages are both sorted by this key, so that a site gives the same record either way.
    """
    return len(page.url), page.url


@dataclass(slots=True)
class Site:
    """The unit of work. A spider or a file fills the first group of fields, and the stages the second."""

    id: str
    pages: list[Page] = field(default_factory=list, repr=False)  # the home page first
    url: str | None = None
    aliases: list[str] = field(default_factory=list)
    crawled_at: str | None = None
    status: Status = "ok"
    status_detail: str | None = None
    queued_as: str | None = field(default=None, repr=False)  # in a run: the id of its entry in the queue
    retry_reason: RetryReason | None = field(default=None, repr=False)
    wanted: Wanted | None = field(default=None, repr=False)  # set if it is only a candidate for this company's site
    questions: tuple[Question, ...] = field(default=(), repr=False)  # the user's own, for `company.answers`
    followed: list[str] = field(default_factory=list, repr=False)  # links that led to `pages` under another URL

    candidates: list[Candidate] = field(default_factory=list, repr=False)
    country: Evidence | None = field(default=None, repr=False)  # the company's, with the evidence for it
    options: list[Option] | None = field(default=None, repr=False)  # the candidates, grouped by value and scored
    company: Company | None = field(default=None, repr=False)
    found_by: str | None = field(default=None, repr=False)  # what proves that a candidate is the wanted site
