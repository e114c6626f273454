"""A site's industry and kind of organisation. Each label gets evidence, and the one whose evidence weighs most wins."""

import math
from collections import Counter
from collections.abc import Iterator

from ...vocabulary import entries, phrase_finder
from ..candidates.candidate import Candidate
from ..candidates.identifiers import is_birth_number
from ..candidates.names.legal import legal_form
from ..garbling import is_garbled
from ..lexicon import lexicon
from ..reading.document import Document
from ..scoring.identity_features import ico_block
from ..scoring.options import Option
from .topics import TopicModel, places_of, terms_of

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
