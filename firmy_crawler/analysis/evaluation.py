"""Scores records against labels, field by field.

A label holds the right values for one site, in the form of a record. The core fields are those in `CORE`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from ..errors import FirmyError
from ..export.results import FOUND_FIELDS
from ..extraction.candidates.social import NETWORKS
from ..record import Company
from ..sources.saved.records import as_record
from .agreement import agreement, items

CORE = ("company_name", "company_in", "company_address", "addresses", "opening_hours", "phones", "emails")
_SCORED = {*FOUND_FIELDS, "personal_phones", "personal_emails"}
_PARTIAL_LABELS = (
    "Most labels leave out most core fields, and a field that is left out counts as one that the site does not state. "
    "If these are corrections from `firmy correct --labels`, they are for `firmy train`, and the scores may be too low."
)

Record = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class FieldScore:
    """The scores of one field.

    `count`, `agreement` and `exact` cover the sites where the record or the label has the field. The counts after `f1`
    are numbers of sites too.
    """

    count: int
    agreement: float
    exact: float
    precision: float  # of single values: one phone, one address, one day's hours
    recall: float
    f1: float
    labelled: int
    extracted: int
    true_positives: int  # both sides have something, whether or not the same
    true_negatives: int
    false_positives: int
    false_negatives: int
    false_positive_rate: float  # both rates are shares of all sites
    false_negative_rate: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """The scores of a set of records: by field, and over all fields."""

    fields: dict[str, FieldScore]
    sites: int
    missing: int  # labelled sites with no record, which count as empty records
    core_mean: float  # the mean agreement of the core fields
    whole_record: float  # the share of sites with every core field and profile exactly right
    staff_let_through: float  # the share of the labelled staff contacts that ended up in records
    warning: str | None = None  # why the scores may mislead


def evaluate(records: Iterable[Record | Company], truth: Iterable[Record | Company]) -> Evaluation:
    """Scores the records against the labels in `truth`. Records of sites that have no label are left out."""
    labels = _by_id(truth, "label")
    found = _by_id(records, "record", labels)
    if not found:
        raise FirmyError("No record has the id of a labelled site." if labels else "There are no labels.")
    pairs = [(found.get(site, {}), label) for site, label in labels.items()]
    scores = {}
    for field in FOUND_FIELDS:
        # Labels may leave out an empty core field. Any other is scored only where the label has its key.
        always = field in CORE or field in NETWORKS
        values = [(ours.get(field), label.get(field)) for ours, label in pairs if always or field in label]
        if any(value for pair in values for value in pair):
            scores[field] = _score(field, values)
    staff = [
        contact in (ours.get(field) or ())
        for ours, label in pairs
        for field in ("phones", "emails")
        for contact in label.get(f"personal_{field}") or ()
    ]
    core_labelled = [len(label.keys() & CORE) for label in labels.values()]
    return Evaluation(
        fields=scores,
        sites=len(labels),
        missing=len(labels) - len(found),
        core_mean=_mean([scores[field].agreement for field in CORE if field in scores]),
        whole_record=_mean([_is_right(ours, label) for ours, label in pairs]),
        staff_let_through=_mean(staff),
        warning=_PARTIAL_LABELS if median(core_labelled) < len(CORE) / 2 else None,
    )


def _by_id(rows: Iterable[Record | Company], what: str, only: Mapping[str, Any] | None = None) -> dict[str, Record]:
    """Returns the scored fields of each record or label by its site id, for all sites or those in `only`.

    `what` is the word for one of the `rows` in an error message.
    """
    records = (as_record(row, f"{what} {number}") for number, row in enumerate(rows, 1))
    wanted = (record for record in records if only is None or record["id"] in only)
    return {record["id"]: {name: record[name] for name in _SCORED & record.keys()} for record in wanted}


def _is_right(record: Record, label: Record) -> bool:
    """Returns whether every core field and social profile of the record equals the label's."""
    return all(items(field, record.get(field)) == items(field, label.get(field)) for field in (*CORE, *NETWORKS))


def _score(field: str, values: list[tuple[Any, Any]]) -> FieldScore:
    """Scores one field from its extracted and labelled value on each site."""
    stated = [(found, label) for found, label in values if found or label]
    facts = [(items(field, found), items(field, label)) for found, label in stated]
    right = sum(len(ours & theirs) for ours, theirs in facts)
    proposed, wanted = sum(len(ours) for ours, _ in facts), sum(len(theirs) for _, theirs in facts)
    extracted, labelled = sum(bool(found) for found, _ in stated), sum(bool(label) for _, label in stated)
    false_positives, false_negatives = len(stated) - labelled, len(stated) - extracted
    return FieldScore(
        count=len(stated),
        agreement=_mean([agreement(field, found, label) for found, label in stated]),
        exact=_mean([ours == theirs for ours, theirs in facts]),
        precision=_share(right, proposed),
        recall=_share(right, wanted),
        f1=_share(2 * right, proposed + wanted),
        labelled=labelled,
        extracted=extracted,
        true_positives=labelled - false_negatives,
        true_negatives=len(values) - len(stated),
        false_positives=false_positives,
        false_negatives=false_negatives,
        false_positive_rate=_share(false_positives, len(values)),
        false_negative_rate=_share(false_negatives, len(values)),
    )


def _mean(values: Sequence[float]) -> float:
    """Returns the mean of the values, or 0 if there are none."""
    return fmean(values) if values else 0.0


def _share(part: int, whole: int) -> float:
    """Returns `part / whole`, or 0 if the whole is 0."""
    return part / whole if whole else 0.0
