"""A labelled site made ready for training: its labels are per site, so they are first found in its text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ...extraction.candidates.addresses.postal import Address, parse_address, same_place
from ...extraction.candidates.candidate import Candidate
from ...extraction.candidates.names.legal import same_name
from ...extraction.candidates.social import handle
from ...extraction.reading.document import Document
from ...extraction.scoring.options import Option
from ...extraction.stages import add_metadata, add_rules, read
from ...items import Site
from ...text import fold, words

Tagged = tuple[int, int, str]  # start, end, tag
Source = Literal["real", "written", "invented"]  # model-written, or generated from a grammar
_INVENTED_WEIGHT = 0.4  # the other sites count as 1
_NEAR_STREET = 70


@dataclass(eq=False)
class Example:
    id: str
    labels: Mapping[str, Any]
    source: Source
    documents: list[Document]
    candidates: list[Candidate]  # from the metadata and the rules
    own_addresses: list[Address]  # the seat first
    tags: dict[Document, list[Tagged]] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        return _INVENTED_WEIGHT if self.source == "invented" else 1.0


def prepare(site: Site, labels: Mapping[str, Any], source: Source) -> Example:
    site.candidates = []
    add_metadata(site)
    add_rules(site)
    addresses = [labels.get("company_address"), *(labels.get("addresses") or [])]
    example = Example(site.id, labels, source, read(site), site.candidates, _parsed(addresses))
    example.tags = {document: sorted(set(_tags(example, document))) for document in example.documents}
    return example


def _parsed(texts: list[str | None]) -> list[Address]:
    def parsed(text: str) -> Address:
        street, _, town = text.rpartition(", ")
        return parse_address(text) or Address(street, None, town)

    return [parsed(text) for text in texts if text]


def _places(value: str, folded: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Where the value is printed, whatever its case, spaces and punctuation."""
    pattern = (
        r"(?<![a-z0-9@./-])" + r"[^a-z0-9\n]{0,3}".join(words(value)) + r"(?![a-z0-9@])" + r"\.?" * value.endswith(".")
    )
    if not words(value) or max(words(value), key=len) not in folded:
        return []
    return [match.span() for match in re.compile(pattern).finditer(folded, max(0, start), end or len(folded))]


def _tags(example: Example, document: Document) -> Iterator[Tagged]:
    """Labels name only the operator, so on real pages the rules' surest finds stand for everyone else."""
    labels, folded = example.labels, document.folded
    found = [
        candidate for candidate in example.candidates if candidate.document is document and example.source != "invented"
    ]
    sure = [
        candidate.value
        for candidate in found
        if "known_town" in candidate.traits and "no_postcode" not in candidate.traits
    ]
    for address in dict.fromkeys([*example.own_addresses, *_parsed(labels.get("addresses_named", [])), *sure]):
        for start, end in _places(address.street or "", folded):
            yield start, end, "street"
            for tag, part in (("postcode", address.postcode), ("town", address.city), ("town", address.quarter)):
                near = [
                    span
                    for span in _places(part or "", folded, start - _NEAR_STREET, end + _NEAR_STREET)
                    if not start <= span[0] < end
                ]
                if near:
                    yield *min(near, key=lambda span: min(abs(span[0] - end), abs(start - span[1]) + 8)), tag
    own_tag = "person" if labels.get("org_type") == "sole_trader" else "company"
    names = [(labels.get("company_name") or "", own_tag)]
    names += [(name, "person") for name in labels.get("people_named", [])]
    names += [(name, "company") for name in labels.get("companies_named", [])]
    for name, tag in names:
        yield from ((start, end, tag) for start, end in _places(name, folded))
    for candidate in found:
        if candidate.line >= 0 and ("person" in candidate.traits or "start_edge" in candidate.traits):
            yield candidate.start, candidate.end, "person" if "person" in candidate.traits else "company"


# What a site's labels say about each of its options. A field that the labels lack settles nothing.


def right_answer(example: Example, option: Option, question: str) -> bool | None:
    """Returns None where the labels do not settle the question."""
    labels = example.labels
    if option.field == "addresses":
        return _about_address(example, option, question)
    if option.field not in labels:
        return None
    wanted = labels[option.field]
    match option.kind:
        case "phones" | "emails":
            return option.value in map(fold, wanted or [])
        case "company" | "person":
            return bool(wanted) and any(same_name(mention.value, str(wanted)) for mention in option.mentions[:20])
        case "opening_hours" if wanted and option.value != wanted and _is_misread(option.value, wanted):
            return False if any(found.value == wanted for found in example.candidates) else None
        case "trade_name":
            return words(option.value) == words(wanted) if wanted else None
        case "profile":
            return bool(wanted) and handle(option.value) in str(wanted).lower().replace("@", "")
    return option.value in wanted if isinstance(wanted, list) else bool(option.value == wanted)


def _is_misread(found: dict[str, str], wanted: dict[str, str]) -> bool:
    """Whether a schedule is a part or a summary of the right one, which is wrong only beside the whole."""
    alike = sum(spans[:5] == wanted.get(day, "")[:5] and spans[-5:] == wanted[day][-5:] for day, spans in found.items())
    return alike >= 0.75 * len(found)


def _about_address(example: Example, option: Option, question: str) -> bool | None:
    values = dict.fromkeys(mention.value for mention in option.mentions)
    places = [
        index for index, own in enumerate(example.own_addresses) if any(same_place(own, value) for value in values)
    ]
    has_seat, is_whole = bool(example.labels.get("company_address")), "addresses" in example.labels
    if question == "addresses":
        return True if places else False if is_whole and "company_address" in example.labels else None
    if not has_seat or (is_whole and not (places and example.own_addresses[1:])):
        return None
    return places[:1] == [0]
