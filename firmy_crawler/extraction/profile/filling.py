"""Adds `description`, `cms`, `is_shop` and `closure` to a record, and says so if a page was not read whole."""

from ...messages import Message, joined
from ...record import Company, Evidence
from ..reading.document import Document
from .closure import closure_notice
from .descriptions import CLEAR, description_of
from .platforms import only_sells, platform_of, sign_of_a_shop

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
