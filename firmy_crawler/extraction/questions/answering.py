"""Answers the user's questions from a site's pages."""

from ...items import Site
from ...record import Company
from ..reading.document import Document


def answer_questions(site: Site, company: Company, documents: list[Document]) -> None:
    company.answers = {question.name: None for question in site.questions}
