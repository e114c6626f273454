"""A site's industry and kind of organisation. Each label gets evidence, and the one whose evidence weighs most wins."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TypedDict

from ...stemming import stem
from ...text import fold_words
from ...vocabulary import entries, phrase_finder
from ..candidates.candidate import Candidate
from ..candidates.identifiers import is_birth_number
from ..candidates.names.legal import legal_form
from ..lexicon import lexicon
from ..reading.cleaning import is_garbled
from ..reading.document import Document
from ..scoring.identity_features import ico_block
from ..scoring.options import Option

# A linear model over the stems of a site's words, weighted by IDF. They count more in its title than in its body.


STRESS = 2  # how much more a word counts in the title, the description or the main heading
_STRESSED = ("title", "description", "h1")
_DOUBT = 1000.0  # added to the squared length of a text, so that a few chance words do not pass for its subject
_COURT_FILE = re.compile(r"oddíl\w*:? [A-Z]\b")  # a part of the commercial register, not of a sports club
_BODY = 2000  # characters of the home page that are read, and half as many of two others
_MOST_WORDS = 50_000  # that are remembered
_LANE, _UNIT = 32, 1000  # bits for one label in a packed number, and the fraction that it counts in


class Topics(TypedDict):
    intercepts: dict[str, float]  # by label
    words: dict[str, tuple[float, dict[str, float]]]  # each stem's IDF, and its weights by label


def places_of(documents: list[Document]) -> dict[str, str]:
    home, meta = documents[0], documents[0].meta
    others = [document for document in documents[1:] if document.kind in ("about", "other")][:2]
    headings = [line for line in home.lines[:250] if line.is_heading]
    description = meta.get("description") or meta.get("og:description", "")
    body = " ".join([home.text[:_BODY], *(document.text[: _BODY // 2] for document in others)])
    return {
        "title": home.title[:300],
        "description": f"{description} {meta.get('keywords', '')}"[:500],
        "h1": " ".join([line.text for line in headings[:12] if line.block.tag == "h1"][:2])[:300],
        "headings": " ".join([line.text for line in headings])[:600],
        "links": " ".join([link.text for link in home.links[:40] if link.zone in ("nav", "header")])[:500],
        "body": _COURT_FILE.sub("", body),
    }


def terms_of(places: dict[str, str]) -> tuple[set[str], set[str]]:
    """The plain words and the stressed ones. Each form of a word counts once."""
    plain, stressed = (
        set(fold_words(" ".join([text for place, text in places.items() if (place in _STRESSED) == is_so])).split())
        for is_so in (False, True)
    )
    plain -= stressed
    return plain, stressed


class TopicModel:
    """Each stem's weights for all labels are packed into one integer, so that adding them up is one `sum` in C."""

    def __init__(self, topics: Topics) -> None:
        self.topics = topics
        self.shifts = {label: _LANE * lane for lane, label in enumerate(topics["intercepts"], 1)}
        packed = {
            term: round(idf * idf * _UNIT)  # the first lane adds up to the text's squared length
            + sum(round(idf * weight * _UNIT) << self.shifts[label] for label, weight in weights.items())
            for term, (idf, weights) in topics["words"].items()
        }
        self.of_word = lru_cache(_MOST_WORDS)(lambda word: packed.get(stem(word)))
        self.middle = sum(1 << (shift + _LANE - 1) for shift in self.shifts.values())  # keeps every lane positive

    def scores(self, words: set[str], stressed: set[str]) -> dict[str, float]:
        plain, more = (sum(filter(None, map(self.of_word, own))) for own in (words, stressed))
        mask, total = (1 << _LANE) - 1, self.middle + plain + STRESS * more
        length = math.sqrt(_DOUBT + ((plain & mask) + STRESS**2 * (more & mask)) / _UNIT)
        return {
            label: ((total >> shift & mask) - (1 << _LANE - 1)) / _UNIT / length + self.topics["intercepts"][label]
            for label, shift in self.shifts.items()
        }


LabelFeatures = dict[str, dict[str, float]]  # by label, then by feature

_LISTS = lexicon("industries")
_find_trades, _find_types, _find_signs = (
    phrase_finder(_LISTS[name]) for name in ("trades", "schema_types", "org_types")
)
# A domain runs its words together, so only long terms are looked for in it.
_find_in_domain = phrase_finder(
    {
        label: ",".join(f"*{term.rstrip('*')}*" for term in entries(listed) if len(term.rstrip("*")) > 4)
        for label, listed in _LISTS["trades"].items()
    }
)
_TOPIC_SCALE = 8  # brings the words' score to the size of the other evidence
_ICO_SCALE = 0.5
_OF_A_TRADER = {"under_own_name", "person_in_title", "first_name_in_domain", "person_in_email", "speaks_as_one"}
_LEAST_CONFIDENCE = 0.2


def evidence_of(
    site_id: str, documents: list[Document], options: list[Option], topics: TopicModel
) -> dict[str, LabelFeatures]:
    """The evidence for each label of `industry` and of `org_type`."""
    places = places_of(documents)
    names = [option for option in options if option.field == "company_name" and option.features]
    name = max(names, key=lambda option: (bool(option.chosen), option.probability), default=None)

    scores = topics.scores(*terms_of(places))
    industry: LabelFeatures = {label: {"words": scores.get(label, -1) * _TOPIC_SCALE} for label in _LISTS["trades"]}
    found = {place: _find_trades(text) for place, text in places.items() if place != "body"}
    found["name"] = _find_trades(name.value) if name and name.chosen else []
    found["domain"] = _find_in_domain(site_id)
    found["schema"] = _find_types(" ".join(documents[0].schema_types[:50]))
    for place, trades in found.items():
        counts = Counter(label for label, _ in set(trades))
        for label, count in counts.items():
            industry[label][place] = count / (counts.total() + 1) * math.log(2 + counts.total())

    org_type: LabelFeatures = {label: {f"is:{label}": 1.0} for label in (*_LISTS["org_types"], "unknown")}
    if name:
        kind = "sole_trader" if name.kind == "person" else legal_form(name.value)[1] or "unknown"
        org_type[kind]["name" if name.chosen else "doubtful_name"] = name.probability
    signs = _find_signs(f"{places['body'][:1000]} {places['body'][-600:]} {documents[0].text[-400:]}")
    for label, count in Counter(label for label, _ in set(signs)).items():
        org_type[label] |= {"signs": math.log(1 + count), f"signs:{label}": math.log(1 + count)}
    for label in {label for label, _ in _find_signs(places["title"])}:
        org_type[label]["sign_in_title"] = 1.0
    vat_ids = (option.value for option in options if option.chosen == "vat_id")
    if any(map(is_birth_number, vat_ids)):
        org_type["sole_trader"]["name"] = 1.0  # as telling as a person's name beside the IČO
    for features in (option.features.of_value for option in names if option.kind == "person" and option.features):
        for sign in _OF_A_TRADER & features:
            org_type["sole_trader"][sign] = 1.0
    for ico in (option.value for option in options if option.chosen == "company_in"):
        for label, evidence in org_type.items():
            evidence[f"{label}:ico:{ico_block(ico)}"] = _ICO_SCALE
    return {"industry": industry, "org_type": org_type}


def categorise(
    home: Document, evidence: dict[str, LabelFeatures], weights: dict[str, dict[str, float]]
) -> Iterator[Option]:
    title = "" if is_garbled(home.title, home.text) else home.title
    for field, by_label in evidence.items():
        odds = {
            label: math.exp(sum(weights[field].get(feature, 0.0) * value for feature, value in features.items()))
            for label, features in by_label.items()
        }
        label = max(odds, key=odds.__getitem__)
        if (confidence := odds[label] / sum(odds.values())) >= _LEAST_CONFIDENCE:
            mention = Candidate(field, label, title, home, -1, -1, "ml", (), -1)
            yield Option(field, field, label, [mention], mention, probability=confidence, chosen=field)
