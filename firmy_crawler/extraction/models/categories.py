"""Names a site's industry and its kind of organisation. Each label gets features, and the likeliest label wins.

One of an industry's features is the score of the topic model: a linear model over the stems of the site's words.

A label is one possible value of `industry` or `org_type`. An option is one distinct value that was found on the site.
An IČO is a Czech registration number, and a DIČ a tax number.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import TypedDict

from ...text import fold_words
from ...vocabulary import EXTRACTION, entries, phrase_finder, vocabulary
from ..candidates.candidate import Candidate
from ..candidates.identifiers import is_birth_number
from ..candidates.names.legal import legal_form
from ..reading.cleaning import is_garbled
from ..reading.document import Document
from ..scoring.identity_features import ico_block
from ..scoring.options import Option

LabelFeatures = dict[str, dict[str, float]]  # by label, then by feature

_PROMINENT_PARTS, _PROMINENT_COUNT = ("title", "description", "h1"), 2  # a word in these parts counts twice
_LENGTH_SMOOTHING = 1000.0  # added to a text's squared length, so that a few chance words do not pass for its subject
_BODY_LENGTH = 2000  # characters of the home page that are read, and half as many of two others
_COURT_FILE = re.compile(r"oddíl\w*:? [A-Z]\b")  # a part of the commercial register, not of a sports club
_TOPIC_SCALE, _ICO_SCALE = 8, 0.5  # these bring two features to the size of the others
_SOLE_TRADER_SIGNS = {
    "under_own_name",
    "person_in_title",
    "first_name_in_domain",
    "person_in_email",
    "first_person_singular",
}
_MIN_CONFIDENCE = 0.2

_LISTS = vocabulary("industries", EXTRACTION)
_find_trades, _find_schema_types, _find_org_types = (
    phrase_finder(_LISTS[name]) for name in ("trades", "schema_types", "org_types")
)
# A domain runs its words together, so only long terms are looked for in it.
_find_trades_in_domain = phrase_finder(
    {
        label: ",".join(f"*{term.rstrip('*')}*" for term in entries(listed) if len(term.rstrip("*")) > 4)
        for label, listed in _LISTS["trades"].items()
    }
)


class Topics(TypedDict):
    """The weights of the topic model, as topics.json stores them."""

    intercepts: dict[str, float]  # by industry
    words: dict[str, tuple[float, dict[str, float]]]  # each stem's IDF, and its weights by industry


def label_features(
    site_id: str, documents: list[Document], options: list[Option], topics: Topics
) -> dict[str, LabelFeatures]:
    """Returns the numeric features that speak for each label: by field (`industry`, `org_type`), then by label."""
    texts = texts_by_part(documents)
    names = [option for option in options if option.field == "company_name" and option.features]
    name = max(names, key=lambda option: (bool(option.chosen), option.probability), default=None)
    return {
        "industry": _industry_features(site_id, documents[0], texts, name, topics),
        "org_type": _org_type_features(documents[0], texts, name, options),
    }


def likeliest_labels(
    home: Document, by_field: dict[str, LabelFeatures], weights: dict[str, dict[str, float]]
) -> Iterator[Option]:
    """Yields the likeliest `industry` and `org_type` as chosen options, each only if it is likely enough.

    `by_field` comes from `label_features`, and `weights` are by field and then by feature.
    """
    title = "" if is_garbled(home.title, home.text) else home.title
    for field, by_label in by_field.items():
        odds = {
            label: math.exp(sum([weights[field].get(feature, 0.0) * value for feature, value in features.items()]))
            for label, features in by_label.items()
        }
        label = max(odds, key=odds.__getitem__)
        if (confidence := odds[label] / sum(odds.values())) >= _MIN_CONFIDENCE:
            mention = Candidate(field, label, title, home, -1, -1, "ml", (), -1)
            yield Option(field, field, label, [mention], mention, probability=confidence, chosen=field)


def texts_by_part(documents: list[Document]) -> dict[str, str]:
    """Returns the texts that tell what a site is about, by their part of the home page: title, headings and so on.

    The part `body` also has the start of up to two other pages.
    """
    home, meta = documents[0], documents[0].meta
    others = [document for document in documents[1:] if document.kind in ("about", "other")][:2]
    headings = [line for line in home.lines[:250] if line.is_heading]
    description = meta.get("description") or meta.get("og:description", "")
    body = " ".join([home.text[:_BODY_LENGTH], *(document.text[: _BODY_LENGTH // 2] for document in others)])
    return {
        "title": home.title[:300],
        "description": f"{description} {meta.get('keywords', '')}"[:500],
        "h1": " ".join([line.text for line in headings[:12] if line.block.tag == "h1"][:2])[:300],
        "headings": " ".join([line.text for line in headings])[:600],
        "links": " ".join([link.text for link in home.links[:40] if link.zone in ("nav", "header")])[:500],
        "body": _COURT_FILE.sub("", body),
    }


def topic_stems(text: str) -> list[str]:
    """Returns the first six letters of each word, less the vowels that end them. A real stemmer does no better here."""
    return [word[:6].rstrip("aeiouy") for word in fold_words(text).split()]


def stem_counts(texts: dict[str, str]) -> dict[str, int]:
    """Returns each stem's count: 2 if it is in the title, the description or an h1, else 1, however often it occurs."""
    prominent = " ".join([text for part, text in texts.items() if part in _PROMINENT_PARTS])
    plain = " ".join([text for part, text in texts.items() if part not in _PROMINENT_PARTS])
    return dict.fromkeys(topic_stems(plain), 1) | dict.fromkeys(topic_stems(prominent), _PROMINENT_COUNT)


def topic_scores(topics: Topics, counts: dict[str, int]) -> dict[str, float]:
    """Returns each industry's score: the product of its weights with the text's normalised TF-IDF vector."""
    sums, squared_length = dict.fromkeys(topics["intercepts"], 0.0), _LENGTH_SMOOTHING
    known = topics["words"]
    for stem in filter(known.__contains__, counts):
        idf, weights = known[stem]
        tf_idf = counts[stem] * idf
        squared_length += tf_idf * tf_idf
        for label, weight in weights.items():
            sums[label] += tf_idf * weight
    return {label: total / math.sqrt(squared_length) + topics["intercepts"][label] for label, total in sums.items()}


def _industry_features(
    site_id: str, home: Document, texts: dict[str, str], name: Option | None, topics: Topics
) -> LabelFeatures:
    """Returns each industry's features: its topic score, and its share of the trade keywords in each part of the site.

    `texts` come from `texts_by_part`, and `name` is the likeliest name of the site's company.
    """
    scores = topic_scores(topics, stem_counts(texts))
    features = {label: {"words": scores.get(label, -1) * _TOPIC_SCALE} for label in _LISTS["trades"]}
    trades_by_part = {part: _find_trades(text) for part, text in texts.items() if part != "body"}
    trades_by_part["name"] = _find_trades(name.value) if name and name.chosen else []
    trades_by_part["domain"] = _find_trades_in_domain(site_id)
    trades_by_part["schema"] = _find_schema_types(" ".join(home.schema_types[:50]))
    for part, trades in trades_by_part.items():
        labels = [label for label, _ in set(trades)]
        for label in set(labels):
            features[label][part] = labels.count(label) / (len(labels) + 1) * math.log(2 + len(labels))
    return features


def _org_type_features(
    home: Document, texts: dict[str, str], name: Option | None, options: list[Option]
) -> LabelFeatures:
    """Returns the features of each kind of organisation, from the likeliest `name`, the text, the DIČ and the IČO."""
    features: LabelFeatures = {label: {f"is:{label}": 1.0} for label in (*_LISTS["org_types"], "unknown")}
    if name:
        org_type = "sole_trader" if name.kind == "person" else legal_form(name.value)[1] or "unknown"
        features[org_type]["name" if name.chosen else "doubtful_name"] = name.probability
    phrases = _find_org_types(f"{texts['body'][:1000]} {texts['body'][-600:]} {home.text[-400:]}")
    for label, count in Counter(label for label, _ in set(phrases)).items():
        features[label] |= {"signs": math.log(1 + count), f"signs:{label}": math.log(1 + count)}
    for label, _ in _find_org_types(texts["title"]):
        features[label]["sign_in_title"] = 1.0
    for option in options:
        if option.chosen == "vat_id" and is_birth_number(option.value):
            features["sole_trader"]["name"] = 1.0  # as telling as a person's name beside the IČO
        elif option.chosen == "company_in":
            for label, own in features.items():
                own[f"{label}:ico:{ico_block(option.value)}"] = _ICO_SCALE
        elif option.kind == "person" and option.features:
            features["sole_trader"] |= dict.fromkeys(sorted(_SOLE_TRADER_SIGNS & option.features.of_value), 1.0)
    return features
