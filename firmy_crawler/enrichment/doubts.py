"""Lists what a person should check in a record: uncertain values, and contradictions with their list or the register.

A doubt is one reason to check one field. `cells` is the company's row in the user's list by header, and `row` is the
company that was parsed from it. The register is ARES, the Czech state register of companies. A value that either side
lacks is never a contradiction.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from ..extraction.candidates.names.legal import core_words, form_letters
from ..extraction.candidates.names.people import name_in
from ..extraction.scoring.chances import CHECKED_FIELDS, DOUBTFUL
from ..record import ANSWER_PREFIX, Company, Evidence, value_of
from ..sources.lists.companies import FOUND_ON_SITE_NOTE, RowCompany
from ..sources.lists.headers import Role
from ..stemming import stem
from ..text import compact, digits
from ..vocabulary import folded_set, vocabulary
from . import comparison
from .comparison import all_addresses, is_among, name_words, names_agree, place_of, read_row, row_place, same_town

SURE = 0.9  # below this confidence, a value from a directory, a language model or an outdated correction is checked
BY_USER = "user"  # the method in a correction's evidence
_READ_FROM_PAGES = ("metadata", "regex", "ml")
_FROM_ELSEWHERE = (BY_USER, "directory", "register")
_COMMON_WORDS = frozenset(map(stem, folded_set(vocabulary("names", __package__)["common"])))
_NATIONAL_DIGITS = 9  # of a phone number without its country code
_SHORTEST_WORD_IN_DOMAIN = 4  # a shorter word of a name occurs in a domain by chance

# The kinds of doubt, the most important first. data/en.toml says what each means.
Kind = Literal[
    "another_company",
    "ceased",
    "another_place",
    "changed",
    "closed",
    "differs",
    "row_register",
    "site_register",
    "unsure",
    "missing",
]
UNCERTAIN = ("unsure", "missing")  # the kinds in which no other source contradicts the value
_KINDS: tuple[Kind, ...] = get_args(Kind)
_BY_IMPORTANCE = """
    company_in company_name phones emails company_address city vat_id bank_accounts data_box opening_hours addresses
    facebook instagram linkedin youtube twitter trade_name
""".split()  # noqa: SIM905
_IMPORTANCE_RANK = {field: place for place, field in enumerate(_BY_IMPORTANCE)}


class Doubt(NamedTuple):
    """One reason to check one field of a record."""

    field: str  # a column of ours
    kind: Kind
    theirs: str = ""  # the competing value: in the user's cell, the register or the site
    columns: Collection[str] = ()  # the headers of the user's cells that hold `theirs`
    evidence: Evidence | None = None  # of the value in doubt

    @property
    def rank(self) -> tuple[int, int, float]:
        """The sort key: by kind, then by field, and then the least certain value first."""
        confidence = self.evidence.confidence if self.evidence and self.kind in UNCERTAIN else 0.0
        return _KINDS.index(self.kind), _IMPORTANCE_RANK.get(self.field, len(_IMPORTANCE_RANK)), confidence

    @property
    def key(self) -> str:
        """The text `field=competing value`, which is stored when the user dismisses this doubt."""
        return f"{self.field}={self.theirs}"


def doubts_about(company: Company, cells: Mapping[str, str] | None, dismissed: Collection[str] = ()) -> list[Doubt]:
    """Returns the doubts about a record and the user's row, the most important first, without the `dismissed` ones.

    A field may have several, such as a phone that both differs and is not certain.
    """
    found, register = differences(company, cells) if cells else [], company.register
    if register.get("state") in ("in_liquidation", "ended", "not_found"):
        found.append(Doubt("register_state", "closed", register["state"]))
    for field, key in [("company_name", "name"), ("company_address", "seat")]:
        if f"{key}_differs" in register.get("flags", ()):
            found.append(Doubt(field, "site_register", register[key], (), _first_evidence(company, field)))
    if company.closure:
        found.append(Doubt("closure", "ceased", evidence=_first_evidence(company, "closure")))
    found = [doubt for doubt in found if doubt.key not in dismissed]
    return sorted([*found, *_evidence_doubts(company)], key=lambda doubt: doubt.rank)


def to_check(company: Company) -> list[str]:
    """Returns the fields that are likely to be wrong or missing, or that the site has changed since a correction."""
    fields = ["listings" if doubt.kind == "another_place" else doubt.field for doubt in _evidence_doubts(company)]
    return sorted(fields, key=lambda field: _IMPORTANCE_RANK.get(field, len(_IMPORTANCE_RANK)))


def differs(doubts: list[Doubt]) -> list[str]:
    """Returns the exported column `differs`: the names of the fields in which the user's row contradicts the record.

    `doubts` is the result of `doubts_about`. The list starts with `another_company` if the whole row is about a
    different company.
    """
    fields = [doubt.field for doubt in doubts if doubt.kind in ("another_company", "differs", "row_register")]
    return ["another_company", *fields] if doubts and doubts[0].kind == "another_company" else fields


def differences(company: Company, cells: Mapping[str, str]) -> list[Doubt]:
    """Returns a doubt for each field in which the user's row contradicts the record or the state register.

    The row's name and address are each compared with the register only if they do not contradict the record already.
    """
    if not comparison.are_comparable(tuple(cells)):
        return []
    row, printed = read_row(cells), cells.get(FOUND_ON_SITE_NOTE, "").split()
    values = {"name": row.name, "company_in": row.company_in, "address": row.address or row.town}

    def doubt(field: str, kind: Kind, role: Role) -> Doubt:
        """Returns a doubt that the row's columns with this role say something else than the record's field."""
        roles = comparison.PLACE_ROLES if role == "address" else [role]
        columns = [column for each in roles for column in row.columns.get(each, ())]
        theirs = values.get(role, "; ".join(cells[column] for column in columns)) or ""
        shown = columns[:1] if role in ("name", "company_in") else columns
        return Doubt(field, kind, theirs, shown, _first_evidence(company, field))

    found = {
        field: doubt(field, "differs", role) for field, role in _contradictions(company, row) if role not in printed
    }
    if row.name and ("phone" not in printed or "company_in" in found) and _is_another_company(company, row, found):
        field = "company_name" if "company_name" in found else "trade_name"
        found[field] = doubt(field, "another_company", "name")
    if "company_name" not in found and name_contradicts_register(company, row):
        found["register_name"] = doubt("register_name", "row_register", "name")
    is_place_settled = "address" in printed or "company_address" in found or "city" in found
    if not is_place_settled and seat_contradicts_register(company, row):
        found["register_seat"] = doubt("register_seat", "row_register", "address")
    return list(found.values())


def name_contradicts_register(company: Company, row: RowCompany) -> bool:
    """Returns whether the row's name is not the company's registered name, a short form of it, or its brand."""
    registered = company.register.get("name")
    return bool(row.name and registered and not _goes_by(company, row.name, registered))


def seat_contradicts_register(company: Company, row: RowCompany) -> bool:
    """Returns whether the row's address is neither the registered seat nor other premises on the site."""
    seat, place = company.register.get("seat"), row_place(row)
    return bool(seat and place and not is_among(place, map(place_of, [seat, *company.addresses])))


def _goes_by(company: Company, name: str, legal_name: str) -> bool:
    """Returns whether the `name` in a user's row means the company that has this `legal_name`.

    A name with no legal form may also be a shorter or longer form of the legal name, or the brand, or the domain.
    """
    if names_agree(name, legal_name):
        return True
    if form_letters(name):
        return False
    typed = name_words(name)
    known = [name_words(other) for other in (legal_name, company.trade_name) if other]
    brands = {core_words(company.trade_name or ""), _domain_name(company), compact(company.id)}
    return core_words(name) in brands or any(other and (typed <= other or other <= typed) for other in known)


def _domain_name(company: Company) -> str:
    """Returns the site's domain without its ending or punctuation: `alfabeta` for `alfa-beta.cz`."""
    return compact(company.id.partition("/")[0].rpartition(".")[0])


def _contradictions(company: Company, row: RowCompany) -> Iterator[tuple[str, Role]]:
    """Yields each field of the record that the row contradicts, with the role of the row's column, such as `phone`."""
    if row.company_in and company.company_in and row.company_in != company.company_in:
        yield "company_in", "company_in"
    if row.name and company.company_name and not _goes_by(company, row.name, company.company_name):
        yield "company_name", "name"
    if company.status == "partial":
        return  # the row's contacts and address may stand on the page that could not be read
    if row.phones and company.phones and not _shares_a_phone(company, row):
        yield "phones", "phone"
    general = (email for email in row.emails if not _is_staff_email(email, company))
    if company.emails and _contacts(company, "emails").isdisjoint(row.emails) and any(general):
        yield "emails", "email"
    addresses = all_addresses(company)
    place = row_place(row) if addresses and row.address not in addresses else None
    if place and not is_among(place, map(place_of, addresses)):
        yield "company_address" if row.address else "city", "address"


def _is_another_company(company: Company, row: RowCompany, found: Collection[str]) -> bool:
    """Returns whether the row is about another company than the site's. `found` names the fields that differ.

    That requires names with nothing in common. In addition either the IČO must differ, or the town must differ while
    the row shares no phone with the site and its name is not in the domain.
    """
    if {"company_in", "company_address", "city"}.isdisjoint(found):
        return False
    names = [name for name in (company.company_name, company.trade_name, company.register.get("name")) if name]
    if not names or (row.company_in and row.company_in == company.company_in):
        return False
    typed = _distinctive_words(row.name or "")
    if any(names_agree(row.name or "", name) or typed & _distinctive_words(name) for name in names):
        return False
    if "company_in" in found:
        return True
    is_in_domain = any(len(word) >= _SHORTEST_WORD_IN_DOMAIN and word in _domain_name(company) for word in typed)
    if is_in_domain or _shares_a_phone(company, row):
        return False
    place = row_place(row)
    return place is not None and not any(same_town(place, place_of(other)) for other in all_addresses(company))


def _distinctive_words(name: str) -> set[str]:
    """Returns the stems of a name's words without the common ones, or the whole name if none is left."""
    return {stem(word) for word in name_words(name) if len(word) > 1} - _COMMON_WORDS or {core_words(name)}


def _is_staff_email(email: str, company: Company) -> bool:
    """Returns whether an e-mail address is a named person's at the company's domain.

    Records leave out employees' addresses, so the site may print such an address although the record lacks it.
    """
    box, _, domain = email.partition("@")
    own = domain == company.id or any(other.endswith(f"@{domain}") for other in company.emails)
    parts = re.split(r"[._-]", box.title())
    return own and len(parts) == 2 and bool(name_in(" ".join(parts)))


def _shares_a_phone(company: Company, row: RowCompany) -> bool:
    """Returns whether the row has one of the record's phones.

    Only digits are compared, since a user's pipeline may have reformatted the record's phones.
    """
    stated = [digits(phone) for phone in _contacts(company, "phones")]
    return any(phone[-_NATIONAL_DIGITS:] in numbers for phone in row.phones for numbers in stated)


def _contacts(company: Company, field: str) -> set[str]:
    """Returns the lower-cased phones or e-mails, as `field` says, of the company and its branches.

    Values that a user's pipeline has joined into one text are split again.
    """
    lists = (getattr(holder, field) for holder in (company, *company.branches))
    return {
        value.lower()
        for values in lists
        for value in (re.split(r"[;,] ?", values) if isinstance(values, str) else values)
    }


def _evidence_doubts(company: Company) -> Iterator[Doubt]:
    """Yields a doubt for each field of the record whose value has a low confidence or may be missing.

    It uses the warnings that extraction left in `evidence["to_check"]`. For a field without such a warning, it uses the
    lowest confidence in the field's evidence.
    """
    notes = {note.value: note for note in company.evidence.get("to_check", ()) if note.confidence < SURE}
    for field in dict.fromkeys([*company.evidence, *notes]):
        entries = company.evidence.get(field, [])
        weakest = min(entries, key=lambda entry: entry.confidence, default=None)
        if field in notes and not any(entry.method in _FROM_ELSEWHERE for entry in entries):
            note, value = notes[field], getattr(company, field)
            if not (value and weakest) or (isinstance(value, list) and note.text.startswith(f"{'; '.join(value)}; ")):
                yield Doubt(field, "missing", note.text, (), note)
            else:
                yield Doubt(field, "unsure", note.text, (), replace(weakest, confidence=note.confidence))
        elif not weakest or weakest.confidence >= SURE or field == "to_check":
            continue
        elif field == "listings":  # a directory links to this site, but the site now has another owner
            yield Doubt("listing_urls", "another_place", weakest.text, (), weakest)
        elif weakest.method == BY_USER:
            yield Doubt(field, "changed", weakest.text, (), weakest)
        elif _is_doubtful(company, field, weakest):
            yield Doubt(field, "unsure", "", (), weakest)


def _is_doubtful(company: Company, field: str, entry: Evidence) -> bool:
    """Returns whether the user should check a field whose weakest evidence, `entry`, has a low confidence.

    An empty field is never checked, nor is a guess such as the brand or the industry. An answer to the user's own
    question always is. A value from the site's pages is checked only if its confidence is below `DOUBTFUL`.
    """
    if field.startswith(ANSWER_PREFIX):
        return value_of(company, field) is not None
    is_uncertain = entry.method not in _READ_FROM_PAGES or entry.confidence < DOUBTFUL
    return field in CHECKED_FIELDS and is_uncertain and bool(getattr(company, field))


def _first_evidence(company: Company, field: str) -> Evidence | None:
    """Returns the field's first piece of evidence, or None. For `city` it is that of the seat."""
    return next(iter(company.evidence.get("company_address" if field == "city" else field, ())), None)
