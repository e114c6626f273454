"""Lists what a person should look at in a record, the most useful first."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from ..extraction.scoring.doubt import CHECKED_FIELDS, DOUBTFUL
from ..record import ANSWER_PREFIX, Company, Evidence
from .comparison import differences

SURE = 0.9  # a value from a directory, a language model or an overtaken correction is checked below this confidence
BY_USER = "user"  # the method in a correction's evidence
_READ_FROM_PAGES = ("metadata", "regex", "ml")
_FROM_ELSEWHERE = (BY_USER, "directory", "register")

# In the order of their use to the reader. data/en.toml says what each means.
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
UNCERTAIN = ("unsure", "missing")  # the kinds that nothing contradicts
_KINDS: tuple[Kind, ...] = get_args(Kind)
_AGAINST_THE_ROW = ("another_company", "differs", "row_register")
_WEIGHTIEST = """
    company_in company_name phones emails company_address city vat_id bank_accounts data_box opening_hours addresses
    facebook instagram linkedin youtube twitter trade_name
""".split()  # noqa: SIM905
_WEIGHT = {field: place for place, field in enumerate(_WEIGHTIEST)}
_CLOSED = ("in_liquidation", "ended", "not_found")


class Doubt(NamedTuple):
    field: str  # a column of ours
    kind: Kind
    theirs: str = ""  # the other reading: the user's cell, the register, the site since a correction, or a rival
    columns: Collection[str] = ()  # the user's, where `theirs` stands
    evidence: Evidence | None = None  # of the value in doubt

    @property
    def rank(self) -> tuple[int, int, float]:
        confidence = self.evidence.confidence if self.evidence and self.kind in UNCERTAIN else 0.0
        return _KINDS.index(self.kind), _WEIGHT.get(self.field, len(_WEIGHT)), confidence

    @property
    def key(self) -> str:
        """By which it is dismissed. A difference comes up again when the other side says something new."""
        return f"{self.field}={self.theirs}"


def doubts_about(company: Company, cells: Mapping[str, str] | None, dismissed: Collection[str] = ()) -> list[Doubt]:
    """A field may have several, such as a phone that both differs and is not certain."""
    found = [*(_from_row(company, cells) if cells else ()), *(_from_register(company) if company.register else ())]
    found += [Doubt("closure", "ceased", evidence=_evidence(company, "closure"))] if company.closure else []
    found = [doubt for doubt in found if doubt.key not in dismissed]
    found += _from_evidence(company)
    return sorted(found, key=lambda doubt: doubt.rank)


def to_check(company: Company) -> list[str]:
    """Returns the fields that are likely to be wrong or missing, and the corrections that the site has overtaken."""
    fields = ["listings" if doubt.kind == "another_place" else doubt.field for doubt in _from_evidence(company)]
    return sorted(fields, key=lambda field: _WEIGHT.get(field, len(_WEIGHT)))


def _from_evidence(company: Company) -> Iterator[Doubt]:
    """Yields at most one doubt for each field.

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
    """Guesses such as the brand, the industry and the description are never put up for checking."""
    if field.startswith(ANSWER_PREFIX):
        return True
    return field in CHECKED_FIELDS and (entry.method not in _READ_FROM_PAGES or entry.confidence < DOUBTFUL)


def _has_value(company: Company, field: str) -> bool:
    """The answer no is a value too."""
    if field.startswith(ANSWER_PREFIX):
        return company.answers.get(field.removeprefix(ANSWER_PREFIX)) is not None
    return bool(getattr(company, field, None))


def differs(doubts: list[Doubt]) -> list[str]:
    """The fields that contradict the user's row, after `another_company` if the row is about someone else."""
    fields = [doubt.field for doubt in doubts if doubt.kind in _AGAINST_THE_ROW]
    return ["another_company", *fields] if doubts and doubts[0].kind == "another_company" else fields


def _from_row(company: Company, cells: Mapping[str, str]) -> Iterator[Doubt]:
    for field, theirs, columns, another_company in differences(company, cells):
        kind: Kind = "row_register" if field.startswith("register_") else "differs"
        yield Doubt(field, "another_company" if another_company else kind, theirs, columns, _evidence(company, field))


def _from_register(company: Company) -> Iterator[Doubt]:
    register = company.register
    if register.get("state") in _CLOSED:
        yield Doubt("register_state", "closed", register["state"])
    for flag, field, key in [("name_differs", "company_name", "name"), ("seat_differs", "company_address", "seat")]:
        if flag in register.get("flags", ()):
            yield Doubt(field, "site_register", register[key], (), _evidence(company, field))


def _evidence(company: Company, field: str) -> Evidence | None:
    return next(iter(company.evidence.get("company_address" if field == "city" else field, ())), None)
