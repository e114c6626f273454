"""Merges a language model's reading into our own record, and decides which value wins where the two differ.

A reading is the checked part of the language model's answer, and the digest is the excerpt of the site that it read.
"The model" is always the language model. The scorer is our own classifier, which filled the record. `public` holds the
phones and e-mails that quoted evidence may show.
"""

from typing import Any

from ...extraction.aggregation.redaction import public_values, without_contacts
from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.profile.country import CZECHIA
from ...record import ANSWER_PREFIX, Branch, Company, Evidence
from ...sources.saved.hours import hours_text
from ...text import squeeze
from ..comparison import all_addresses, name_key
from .answers import LIST_FIELDS, Quoted, Reading
from .digest import CONTACTS, Digest

AGREED = 0.99  # the confidence of a value that both readers chose
SETTLED = 0.9  # of one that the model chose where our scorer was undecided
DISPUTED = 0.5  # of one that the model chose against a firm judgement of our scorer
# Our scorer is firm about a value if it gives it at least this chance of being right, or of being wrong.
FIRM = 0.95

_ADDRESSES = ("company_address", "addresses")
# A field of a pair changes only if the model has read both. Otherwise a record could join one party's name to
# another's number, or list its seat twice.
_PAIRS = (("company_name", "company_in"), _ADDRESSES)
_ONLY_CZECH = {"company_in", "vat_id", "phones", *_ADDRESSES}


def merge(company: Company, reading: Reading, digest: Digest) -> None:
    """Puts a reading's values into the record if the reading is reliable, and sets `llm_status`.

    Whichever value loses is kept in the evidence, under `to_check`, except a contact that only the language model
    chose. Answers to the user's questions are stored even from an unreliable reading.
    """
    fields = [_Comparison(name, company, theirs, digest) for name, theirs in reading.fields.items()]
    if company.country not in (None, CZECHIA):  # a Slovak IČO, phone or address would pass for a Czech one
        fields = [field for field in fields if field.name not in _ONLY_CZECH]
    is_reliable = _is_reliable(fields, reading)
    company.llm_status = "read" if is_reliable else "unreliable"
    half_read = {name for pair in _PAIRS if not reading.fields.keys() >= set(pair) for name in pair}
    taken = [field for field in fields if is_reliable and not (field.name in half_read and field.differs)]
    for field in taken:
        setattr(company, field.name, field.merged_field())
    if any(field.differs for field in taken):
        _update_dependent_fields(company)
    public = public_values(company)
    for field in fields:
        if field in taken:
            confidence = DISPUTED if field.contradicts_scorer() else SETTLED
            _update_evidence(company, field, confidence, digest, public)
            rival = [entry.value for entry in field.ours] if field.differs else None
            _replace_doubt(company, field.name, rival, confidence)
        elif field.added and field.name not in CONTACTS:  # a contact that we left out may be an employee's
            _replace_doubt(company, field.name, [one.value for one in field.theirs], DISPUTED)
    for name, answer in reading.answers.items():
        company.answers[name] = answer.value
        confidence = SETTLED if is_reliable else DISPUTED
        company.evidence[ANSWER_PREFIX + name] = [_evidence_of(answer, digest, confidence, public)]


class _Comparison:
    """Compares one field as our scorer filled it (`ours`) with the language model's values (`theirs`)."""

    def __init__(self, name: str, company: Company, theirs: list[Quoted], digest: Digest) -> None:
        """Sorts the field's values into `agreed` (both chose), `dropped` (only ours) and `added` (only theirs)."""
        self.name, self.theirs, self._digest = name, theirs, digest
        self.ours = company.evidence.get(name, [])
        self.agreed = [entry for entry in self.ours if any(self.same(entry.value, one.value) for one in theirs)]
        self.dropped = [entry for entry in self.ours if entry not in self.agreed]
        self.added = [one for one in theirs if not any(self.same(entry.value, one.value) for entry in self.ours)]
        self.differs = bool(self.added or self.dropped)

    def same(self, one: Any, other: Any) -> bool:
        """Returns whether two values of this field are equal but for their spelling."""
        if self.name == "company_name":
            return name_key(one) == name_key(other)
        return bool(one == other or (self.name in _ADDRESSES and same_address(one, other)))

    def contradicts_scorer(self) -> bool:
        """Returns whether the model dropped a value that the scorer was sure of, or added one that it had ruled out."""
        if any(entry.confidence >= FIRM for entry in self.dropped):
            return True
        return any(self._scorer_probability(one.value) < 1 - FIRM for one in self.added)

    def merged_field(self) -> Any:
        """Returns the field's new value, which is the model's choice in the scorer's spelling where the two agree."""
        values = [*(entry.value for entry in self.agreed), *(one.value for one in self.added)]
        return values if self.name in LIST_FIELDS else next(iter(values), {} if self.name == "opening_hours" else None)

    def _scorer_probability(self, value: Any) -> float:
        """Returns the probability that our scorer gave a value, or 0 if our parsers did not find it."""
        field = "addresses" if self.name in _ADDRESSES else self.name
        choices = (choice for choice in self._digest.choices if choice.field == field)
        return max((choice.probability for choice in choices if self.same(choice.value, value)), default=0.0)


def _replace_doubt(company: Company, name: str, rival: list[Any] | None, confidence: float) -> None:
    """Flags the field `name` for the user to check, and offers the values in `rival` as the alternative.

    If `rival` is None, it removes the field's flag.
    """
    notes = [note for note in company.evidence.pop("to_check", []) if note.value != name]
    if rival is not None:
        text = "; ".join(hours_text(value) if isinstance(value, dict) else value for value in rival)
        notes.append(Evidence(name, company.url or "", text, "llm", confidence))
    if notes:
        company.evidence["to_check"] = notes


def _is_reliable(fields: list[_Comparison], reading: Reading) -> bool:
    """Returns whether the values that the model confirmed outnumber its suspect fields.

    A field is suspect if it failed our checks or contradicts a firm judgement of the scorer. Most of our values are
    right, so a model that has understood the site passes. Each answer is judged by itself, and a record therefore does
    not depend on which other sites were read before it.
    """
    confirmed = sum(len(field.agreed) for field in fields)
    return confirmed > reading.rejected + sum(field.contradicts_scorer() for field in fields)


def _update_dependent_fields(company: Company) -> None:
    """Updates the record's street, postcode, city and branches to match its new addresses and contacts."""
    if company.company_address != next((entry.value for entry in company.evidence.get("company_address", ())), None):
        seat = parse_address(company.company_address or "")
        company.street, company.postcode, company.city = (seat.street, seat.postcode, seat.city) if seat else [None] * 3
    known = [branch for branch in company.branches if branch.address in all_addresses(company)]
    for branch in known:
        branch.phones = [phone for phone in branch.phones if phone in company.phones]
        branch.emails = [email for email in branch.emails if email in company.emails]
    new = [Branch(address=place) for place in company.addresses if all(place != branch.address for branch in known)]
    company.branches = known + new if company.addresses else []


def _update_evidence(company: Company, field: _Comparison, confidence: float, digest: Digest, public: set[str]) -> None:
    """Rewrites a field's evidence after the merge.

    Values that both the scorer and the model chose get a higher confidence. Values that only the model chose get new
    evidence with the given `confidence`, and the evidence of dropped values is removed.
    """
    for entry in field.agreed:
        entry.confidence = max(entry.confidence, AGREED)
    if entries := [*field.agreed, *(_evidence_of(one, digest, confidence, public) for one in field.added)]:
        company.evidence[field.name] = entries
    else:
        company.evidence.pop(field.name, None)


def _evidence_of(quoted: Quoted, digest: Digest, confidence: float, public: set[str]) -> Evidence:
    """Returns the evidence for a value that the model chose: its page, and its lines with private contacts removed."""
    start, end = digest.text.rfind("\n", 0, quoted.start) + 1, digest.text.find("\n", quoted.end)
    sentence = squeeze(without_contacts(digest.text[start:end], public).replace("\n", " · "))[:300]
    return Evidence(quoted.value, digest.page_at(quoted.start), sentence, "llm", confidence, sentence)
