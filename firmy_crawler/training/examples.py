"""Makes examples, which are labelled sites that are ready for training, and finds their labels in their text.

The labels are the right values of the record's fields. An option is one distinct value that the rules found. A target
is what the model predicts of it: its kind, such as `phones`, for "it belongs in the record", or `seat` for "it is the
registered address". The operator is the party whose site it is.
"""

import gzip
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Literal

import orjson

from ..errors import FirmyError
from ..extraction.candidates.addresses.postal import Address, parse_address, same_place
from ..extraction.candidates.candidate import Candidate
from ..extraction.candidates.names.legal import same_name
from ..extraction.candidates.social import handle
from ..extraction.reading.document import Document
from ..extraction.scoring.options import Option
from ..extraction.stages import add_metadata, add_rules, read
from ..items import Page, Site
from ..text import fold, words
from .invented import Labels, invented_sites

Tag = tuple[int, int, str]  # start, end, and the tag that the tagger should give
Source = Literal["real", "written", "invented"]  # the last two are model-written, and generated from a grammar
_INVENTED_WEIGHT = 0.2  # the other sites count as 1
_MAX_DISTANCE_TO_STREET = 70  # characters, for the other parts of an address


@dataclass(eq=False)
class Example:
    """A site with its labels, its parsed pages and the values that were found on them."""

    id: str
    labels: Mapping[str, Any]
    source: Source
    documents: list[Document]
    candidates: list[Candidate]  # from the metadata and the rules
    own_addresses: list[Address]  # the seat first
    tags: dict[Document, list[Tag]] = field(default_factory=dict)

    @property
    def weight(self) -> float:
        """The site's sample weight in training, which is lower for a generated site."""
        return _INVENTED_WEIGHT if self.source == "invented" else 1.0


def real_examples(sites: Iterable[Site], truth: Iterable[Mapping[str, Any]]) -> list[Example]:
    """Returns an example for each site that has both pages and labels, sorted by id."""
    labels = {row["id"]: row for row in truth}
    examples = [make_example(site, labels[site.id], "real") for site in sites if site.id in labels and site.pages]
    if not examples:
        raise FirmyError("No site has both pages and labels. The two files must use the same `id`.")
    return sorted(examples, key=lambda example: example.id)


def written_examples() -> list[Example]:
    """Returns an example for each training site that a language model wrote and that comes with the package."""
    return [make_example(site, labels, "written") for site, labels in written_sites()]


def invented_examples(count: int = 600, seed: int = 0) -> list[Example]:
    """Returns sites that are generated from the grammar in data/invented.toml."""
    return [make_example(site, labels, "invented") for site, labels in invented_sites(count, seed)]


def written_sites(held_out: bool = False) -> Iterator[tuple[Site, Labels]]:
    """Yields the sites that a language model wrote, with their labels: the training set or the `held_out` test set."""
    for line in gzip.decompress((files(__package__) / "data" / "written_sites.jsonl.gz").read_bytes()).splitlines():
        row = orjson.loads(line)
        if row["held_out"] == held_out:
            yield Site(row["labels"]["id"], [Page(*page) for page in row["pages"].items()]), row["labels"]


def make_example(site: Site, labels: Mapping[str, Any], source: Source) -> Example:
    """Returns a site as an example, with its pages parsed, its values found and its names and addresses tagged."""
    site.candidates = []
    add_metadata(site)
    add_rules(site)
    addresses = _parse_addresses([labels.get("company_address"), *(labels.get("addresses") or [])])
    example = Example(site.id, labels, source, read(site), site.candidates, addresses)
    example.tags = {document: sorted(set(_find_tags(example, document))) for document in example.documents}
    return example


def label_of(example: Example, option: Option, target: str) -> bool | None:
    """Returns whether a site's labels say that a target is true of a value, or None if they do not settle it."""
    if option.field == "addresses":
        return _label_of_address(example, option, target)
    if option.field not in example.labels:
        return None
    wanted = example.labels[option.field]
    match option.kind:
        case "phones" | "emails":
            return option.value in map(fold, wanted or [])
        case "company" | "person":
            return bool(wanted) and any(same_name(mention.value, str(wanted)) for mention in option.mentions[:20])
        case "opening_hours" if wanted and option.value != wanted and _is_part_of_schedule(option.value, wanted):
            # Incomplete opening hours count as wrong only if the rules also found the complete ones.
            return False if any(found.value == wanted for found in example.candidates) else None
        case "trade_name":
            return words(option.value) == words(wanted) if wanted else None
        case "profile":
            return bool(wanted) and handle(option.value) in str(wanted).lower().replace("@", "")
    return option.value in wanted if isinstance(wanted, list) else bool(option.value == wanted)


def _label_of_address(example: Example, option: Option, target: str) -> bool | None:
    """Returns whether an address is the operator's or, for the target `seat`, its seat. None means unknown."""
    spellings = {mention.value for mention in option.mentions}
    matches = [any(same_place(own, spelling) for spelling in spellings) for own in example.own_addresses]
    lists_all = "addresses" in example.labels
    if target == "addresses":
        return True if any(matches) else False if lists_all and "company_address" in example.labels else None
    # Only a choice among the operator's own addresses teaches which one is the seat.
    if not example.labels.get("company_address") or (lists_all and not (any(matches) and len(matches) > 1)):
        return None
    return matches[0]


def _is_part_of_schedule(found: dict[str, str], wanted: dict[str, str]) -> bool:
    """Returns whether three quarters or more of the days in `found` open and close at the times in `wanted`."""
    alike = sum(spans[:5] == wanted.get(day, "")[:5] and spans[-5:] == wanted[day][-5:] for day, spans in found.items())
    return alike >= 0.75 * len(found)


def _parse_addresses(texts: list[str | None]) -> list[Address]:
    """Parses labelled addresses. An address that the parser refuses is split into street and town at its last comma."""
    parts = [(text, *text.rpartition(", ")) for text in texts if text]
    return [parse_address(text) or Address(street, None, town) for text, street, _, town in parts]


def _find_tags(example: Example, document: Document) -> Iterator[Tag]:
    """Yields the start, end and tag of each name and each part of an address on a page, for the tagger to learn.

    The tagger is the model that marks names and addresses in text. Except on generated sites, the labels name only the
    operator, so other names and addresses are tagged too if the rules found them with confidence.
    """
    labels, folded = example.labels, document.folded
    found = [one for one in example.candidates if one.document is document and example.source != "invented"]
    sure_addresses = [one.value for one in found if "known_town" in one.traits and "no_postcode" not in one.traits]
    listed_addresses = _parse_addresses(labels.get("addresses_named", []))
    for address in dict.fromkeys([*example.own_addresses, *listed_addresses, *sure_addresses]):
        for start, end in _spans_of(address.street or "", folded):
            yield start, end, "street"
            for tag, part in (("postcode", address.postcode), ("town", address.city), ("town", address.quarter)):
                spans = _spans_of(part or "", folded, start - _MAX_DISTANCE_TO_STREET, end + _MAX_DISTANCE_TO_STREET)
                if outside := [span for span in spans if not start <= span[0] < end]:
                    # The occurrence nearest to the street is tagged, with a slight preference for those after it.
                    yield *min(outside, key=lambda span: min(abs(span[0] - end), abs(start - span[1]) + 8)), tag
    names = [(labels.get("company_name") or "", "person" if labels.get("org_type") == "sole_trader" else "company")]
    names += [(name, "person") for name in labels.get("people_named", [])]
    names += [(name, "company") for name in labels.get("companies_named", [])]
    for name, tag in names:
        yield from ((start, end, tag) for start, end in _spans_of(name, folded))
    for candidate in found:
        if candidate.line >= 0 and ("person" in candidate.traits or "name_start:boundary" in candidate.traits):
            yield candidate.start, candidate.end, "person" if "person" in candidate.traits else "company"


def _spans_of(value: str, folded: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Returns the start and end of each occurrence of a value in a text, whatever its spaces and punctuation.

    `folded` is the text in lower case without diacritics. Only the part from `start` to `end` is searched.
    """
    parts = words(value)
    if not parts or max(parts, key=len) not in folded:
        return []
    body, full_stop = r"[^a-z0-9\n]{0,3}".join(parts), r"\.?" if value.endswith(".") else ""
    pattern = re.compile(rf"(?<![a-z0-9@./-]){body}(?![a-z0-9@]){full_stop}")
    return [match.span() for match in pattern.finditer(folded, max(0, start), end or len(folded))]
