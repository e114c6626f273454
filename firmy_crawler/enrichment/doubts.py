"""Lists what a person should check in a record, the most important first.

A doubt is one reason to check one field. The user's row, `cells`, is the company's line in their input list.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from ..extraction.scoring.chances import CHECKED_FIELDS, DOUBTFUL
from ..record import ANSWER_PREFIX, Company, Evidence
from .comparison import differences

# Below this confidence, a value from a directory or a language model, or an outdated correction, is put up for
# checking.
SURE = 0.9
BY_USER = "user"  # the method in a correction's evidence
_READ_FROM_PAGES = ("metadata", "regex", "ml")
_FROM_ELSEWHERE = (BY_USER, "directory", "register")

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
_AGAINST_THE_ROW = ("another_company", "differs", "row_register")
_BY_IMPORTANCE = """
    company_in company_name phones emails company_address city vat_id bank_accounts data_box opening_hours addresses
    facebook instagram linkedin youtube twitter trade_name
""".split()  # noqa: SIM905
_IMPORTANCE_RANK = {field: place for place, field in enumerate(_BY_IMPORTANCE)}
_CLOSED = ("in_liquidation", "ended", "not_found")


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
        """The text that a decision stores to dismiss this doubt. A new competing value gives a new key."""
        return f"{self.field}={self.theirs}"


def doubts_about(company: Company, cells: Mapping[str, str] | None, dismissed: Collection[str] = ()) -> list[Doubt]:
    """Returns the sorted doubts about a record and the user's row, without the `dismissed` ones.

    A field may have several, such as a phone that both differs and is not certain.
    """
    found = [*(_row_doubts(company, cells) if cells else ()), *(_register_doubts(company) if company.register else ())]
    found += [Doubt("closure", "ceased", evidence=_first_evidence(company, "closure"))] if company.closure else []
    found = [doubt for doubt in found if doubt.key not in dismissed]
    found += _evidence_doubts(company)
    return sorted(found, key=lambda doubt: doubt.rank)


def to_check(company: Company) -> list[str]:
    """Returns the fields that are likely to be wrong or missing, or that the site has changed since a correction."""
    fields = ["listings" if doubt.kind == "another_place" else doubt.field for doubt in _evidence_doubts(company)]
    return sorted(fields, key=lambda field: _IMPORTANCE_RANK.get(field, len(_IMPORTANCE_RANK)))


def differs(doubts: list[Doubt]) -> list[str]:
    """Returns the value of the column `differs`: the fields in which the sorted doubts contradict the user's row.

    The list starts with the code `another_company` if the whole row is about someone else.
    """
    fields = [doubt.field for doubt in doubts if doubt.kind in _AGAINST_THE_ROW]
    return ["another_company", *fields] if doubts and doubts[0].kind == "another_company" else fields


def _evidence_doubts(company: Company) -> Iterator[Doubt]:
    """Yields the doubts that follow from low confidence, at most one for each field.

    Extraction notes its doubts about whole fields in `evidence["to_check"]`. Other sources, and records that were
    stored without such notes, give only the confidence of each value.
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
        elif field == "listings":  # this evidence is about a place that was taken out of the listings
            yield Doubt("listing_urls", "another_place", weakest.text, (), weakest)
        elif weakest.method == BY_USER:
            yield Doubt(field, "changed", weakest.text, (), weakest)
        elif _has_value(company, field) and _is_doubtful(field, weakest):
            yield Doubt(field, "unsure", "", (), weakest)


def _is_doubtful(field: str, entry: Evidence) -> bool:
    """Returns whether a value whose evidence has a confidence below `SURE` is worth checking.

    An answer to the user's question always is, and a guess such as the brand or the industry never. A value that was
    extracted from the site's pages must also be below `DOUBTFUL`.
    """
    if field.startswith(ANSWER_PREFIX):
        return True
    return field in CHECKED_FIELDS and (entry.method not in _READ_FROM_PAGES or entry.confidence < DOUBTFUL)


def _has_value(company: Company, field: str) -> bool:
    """Returns whether the field or answer is filled. The answer no is a value too."""
    if field.startswith(ANSWER_PREFIX):
        return company.answers.get(field.removeprefix(ANSWER_PREFIX)) is not None
    return bool(getattr(company, field, None))


def _row_doubts(company: Company, cells: Mapping[str, str]) -> Iterator[Doubt]:
    """Yields a doubt for each difference between the record and the user's row."""
    for field, theirs, columns, another_company in differences(company, cells):
        kind: Kind = "row_register" if field.startswith("register_") else "differs"
        yield Doubt(
            field, "another_company" if another_company else kind, theirs, columns, _first_evidence(company, field)
        )


def _register_doubts(company: Company) -> Iterator[Doubt]:
    """Yields a doubt if the register says that the company has ended, or gives another name or seat."""
    register = company.register
    if register.get("state") in _CLOSED:
        yield Doubt("register_state", "closed", register["state"])
    for flag, field, key in [("name_differs", "company_name", "name"), ("seat_differs", "company_address", "seat")]:
        if flag in register.get("flags", ()):
            yield Doubt(field, "site_register", register[key], (), _first_evidence(company, field))


def _first_evidence(company: Company, field: str) -> Evidence | None:
    """Returns the field's first piece of evidence, or None. For `city` it is that of the seat."""
    return next(iter(company.evidence.get("company_address" if field == "city" else field, ())), None)
