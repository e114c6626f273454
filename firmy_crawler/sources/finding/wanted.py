"""Decides which rows of a list are looked for."""

import re
from dataclasses import replace

from ...extraction.candidates.names.comparing import form_letters
from ...items import Lead, Wanted
from ...messages import Message, joined
from ..lists.companies import company_mail_domains, row_company

LONGEST_NAME = 200
UNPROVABLE = Message("record.unprovable")

_NOTE = re.compile(r" [(\[]| [-–/] ")


def with_search(lead: Lead) -> Lead:
    if lead.website or not lead.row:
        return lead
    row = row_company(lead.row)
    if not row.company_in and not row.name:
        return lead
    domains = company_mail_domains(lead.row)
    if not (row.company_in or row.town or row.postcode or row.address or row.phones or domains):
        return replace(lead, problem=joined([lead.problem or Message("list.no_website"), UNPROVABLE]))
    names = tuple(_without_note(lead.row[header].strip()[:LONGEST_NAME]) for header in row.columns.get("name", ())[:3])
    wanted = Wanted(names, row.company_in, row.town, row.postcode, row.address, tuple(row.phones), mail_domains=domains)
    return replace(lead, wanted=wanted)


def _without_note(name: str) -> str:
    """`Alfa s.r.o. (neplatič)` is `Alfa s.r.o.` Before a legal form, a bracket or a dash is part of the name."""
    heads = (name[: note.start()] for note in _NOTE.finditer(name))
    return next(filter(form_letters, heads), name)
