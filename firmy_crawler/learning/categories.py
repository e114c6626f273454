"""A site's industry and kind of organisation: each label gets evidence, and the label whose evidence weighs most wins."""

import math
from collections import Counter
from collections.abc import Iterator

from ..candidates import Candidate
from ..extractors.names import legal_form
from ..reading.document import Document
from ..roles.options import Option
from ..roles.scoring import ACCEPTED
from ..vocabulary import entries, phrase_finder, vocabulary

Evidence = dict[str, dict[str, float]]  # by label, then by feature

_LISTS = vocabulary("industries")
_find_terms = phrase_finder(
    {f"{label} {tier}": listed for tier in ("trades", "terms") for label, listed in _LISTS[tier].items()}
)
_find_types = phrase_finder({f"{label} types": listed for label, listed in _LISTS["schema_types"].items()})
_find_signs = phrase_finder(_LISTS["org_types"])
# A domain runs its words together, so only long terms are looked for in it.
_find_in_domain = phrase_finder(
    {
        f"{label} trades": ",".join(f"*{term.rstrip('*')}*" for term in entries(listed) if len(term.rstrip("*")) > 4)
        for label, listed in _LISTS["trades"].items()
    }
)
_TRADE_WEIGHT = 1.5
_BODY = 2000  # characters of a page that are read
_LEAST_CONFIDENCE = 0.2


def _places(documents: list[Document]) -> dict[str, str]:
    home = documents[0]
    others = [document for document in documents[1:] if document.kind in ("about", "other")][:2]
    headings = [line for line in home.lines[:400] if line.is_heading]
    return {
        "title": home.title,
        "description": f"{home.meta.get('description') or home.meta.get('og:description', '')} {home.meta.get('keywords', '')}"[
            :500
        ],
        "h1": " ".join([line.text for line in headings if line.block.tag == "h1"][:2])[:300],
        "headings": " ".join([line.text for line in headings])[:800],
        "links": " ".join([link.text for link in home.links[:40] if link.zone in ("nav", "header")])[:600],
        "body": home.text[:_BODY] + " ".join([document.text[: _BODY // 2] for document in others]),
    }


def evidence_of(site_id: str, documents: list[Document], options: list[Option]) -> dict[str, Evidence]:
    """The evidence for each label of `industry` and of `org_type`."""
    places = _places(documents)
    names = [option for option in options if option.field == "company_name"]
    name = max(names, key=lambda option: option.confidence, default=None)
    found = {place: _find_terms(text) for place, text in places.items()}
    found["name"] = _find_terms(name.value) if name and name.confidence >= ACCEPTED else []
    found["domain"] = _find_in_domain(site_id)
    found["schema"] = _find_types(" ".join(documents[0].schema_types[:50]))
    industry: Evidence = {label: {f"is:{label}": 1.0} for label in _LISTS["terms"]}
    for place, terms in found.items():
        weights: dict[str, float] = {}
        for (group, _), count in Counter(terms).items():
            weights[group] = weights.get(group, 0) + 1 + math.log(count)
        total = sum(weights.values())
        for group, weight in weights.items():
            label, tier = group.split()
            features = industry[label]
            share = weight / (total + 1) * math.log(2 + total)
            features[place] = features.get(place, 0) + share * (_TRADE_WEIGHT if tier == "trades" else 1)

    org_type: Evidence = {label: {f"is:{label}": 1.0} for label in (*_LISTS["org_types"], "unknown")}
    if name:
        kind = "sole_trader" if name.is_person else legal_form(name.value)[1] or "unknown"
        org_type[kind]["name" if name.confidence >= ACCEPTED else "doubtful_name"] = name.confidence
    for label, count in Counter(
        label
        for label, _ in set(_find_signs(f"{places['body'][:1000]} {places['body'][-600:]} {documents[0].text[-400:]}"))
    ).items():
        org_type[label] |= {"signs": math.log(1 + count), f"signs:{label}": math.log(1 + count)}
    if any(map(_is_birth_number, options)):
        org_type["sole_trader"]["birth_number"] = 1.0
    return {"industry": industry, "org_type": org_type}


def _is_birth_number(option: Option) -> bool:
    return (
        option.field == "vat_id"
        and option.confidence >= ACCEPTED
        and len(option.value) > 10
        and option.value[2:5] != "699"
    )


def categorise(
    site_id: str, documents: list[Document], options: list[Option], weights: dict[str, dict[str, float]]
) -> Iterator[Option]:
    for field, evidence in evidence_of(site_id, documents, options).items():
        scores = {
            label: math.exp(sum(weights[field].get(feature, 0.0) * value for feature, value in features.items()))
            for label, features in evidence.items()
        }
        label = max(scores, key=scores.__getitem__)
        confidence = scores[label] / sum(scores.values())
        if confidence >= _LEAST_CONFIDENCE:
            mention = Candidate(field, label, documents[0].title, documents[0], -1, -1, "ml", (), -1)
            yield Option(field, [mention], label, confidence, reasons=list(evidence[label]))
