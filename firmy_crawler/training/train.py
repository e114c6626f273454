"""Fits every model from the start, or improves the shipped ones, and writes the files that extraction loads.

An example is a site with its labels, which are the right values of its record. A sample is one value on such a site,
with its features and whether the labels call it right.
"""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson

from ..analysis.agreement import items
from ..extraction.models.categories import label_features
from ..extraction.models.loading import load_models
from ..extraction.scoring.chances import CHECKED_FIELDS
from ..extraction.scoring.cues import STEM_LENGTH
from ..extraction.scoring.decision import LIST_FIELDS, MAX_SPELLINGS, SPELLING, decide
from ..extraction.scoring.model import Model, labelled_feature, labelled_section, probability
from ..extraction.scoring.options import SPELLED_FIELDS
from .category_models import adapt_topics, fit_category, fit_topics
from .examples import Example
from .text_models import common_words, fit_blocks, fit_tagger
from .value_model import Sample, Sections, fit_model, is_word_feature, prior_model, samples_of

_FOLDS = 4
_MAX_SITE_WEIGHT, _TOTAL_WEIGHT = 8.0, 200.0  # how much one of the user's sites counts, and all of them together
_LABELLED_LOG_ODDS = 4.0  # the least that a labelled value gets, for or against
_UNCHANGED_FILES = ("blocks.json", "tagger.crfsuite", "categories.json")


def train_models(examples: list[Example], folder: Path, seed: int = 0) -> None:
    """Fits every model from the start, and writes them to a folder."""
    common, prior = common_words(examples), prior_model()
    samples = [sample for example in examples for sample in samples_of(example, prior)]
    model = Model(fit_model(samples, prior, frozenset(word[:STEM_LENGTH] for word in common)))
    with_industry = [example for example in examples if example.source != "invented"]

    folder.mkdir(parents=True, exist_ok=True)
    folder.joinpath("tagger.crfsuite").write_bytes(fit_tagger(examples, common, seed))
    _write_model(folder, "blocks", {"weights": fit_blocks(examples, common), "words": sorted(common)})
    _write_model(folder, "values", model.sections)
    _write_model(folder, "topics", fit_topics(with_industry, common))
    _write_model(folder, "categories", _fit_categories(with_industry, model, common))


def adapt_models(own: list[Example], known: list[Example], folder: Path) -> list[str]:
    """Writes the models as improved by the user's `own` sites, and returns a note on each label that they still miss.

    The `known` sites come with the package. They are trained on with the shipped model's predictions as their labels,
    so that the weights stay as they are wherever the user's labels say nothing.
    """
    shipped = load_models()
    site_weight = max(1.0, min(_MAX_SITE_WEIGHT, _TOTAL_WEIGHT / len(own)))
    labelled = [sample for example in own for sample in samples_of(example, shipped.values, every_person=True)]
    samples = [sample._replace(weight=site_weight * sample.weight) for sample in labelled]
    for sample in (sample for example in known for sample in samples_of(example, shipped.values)):
        chance = probability(shipped.values.predict(sample.target, sample.features).log_odds)
        samples.append(sample._replace(label=True, weight=sample.weight * chance))
        samples.append(sample._replace(label=False, weight=sample.weight * (1 - chance)))
    sections = fit_model(samples, shipped.values, _allowed_stems(labelled, shipped.values))
    sections |= _weights_of_labelled_values(labelled, Model(sections))

    folder.mkdir(parents=True, exist_ok=True)
    for name in _UNCHANGED_FILES:
        folder.joinpath(name).write_bytes(files("firmy_crawler.models").joinpath(name).read_bytes())
    _write_model(folder, "values", sections)
    _write_model(folder, "topics", adapt_topics(shipped.topics, own))
    model = Model(sections)
    return [note for example in own for note in _notes_on_missed_labels(example, model)]


def _write_model(folder: Path, name: str, content: Any) -> None:
    """Writes one model into the folder as NAME.json. The small models are indented for people to read."""
    indent = orjson.OPT_INDENT_2 if name in ("values", "categories") else 0
    options = orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE | indent
    folder.joinpath(f"{name}.json").write_bytes(orjson.dumps(content, option=options))


def _fit_categories(examples: list[Example], model: Model, common: frozenset[str]) -> dict[str, dict[str, float]]:
    """Fits and returns the feature weights for `industry` and `org_type`.

    `model` is the fitted model of values, and `common` holds the words that a topic model may use.

    Each site's topic score comes from a topic model that has not seen the site, or the score would be trusted too much.
    """
    evidence = {}
    for fold in range(_FOLDS):
        topics = fit_topics([example for index, example in enumerate(examples) if index % _FOLDS != fold], common)
        for example in examples[fold::_FOLDS]:
            options = decide(example.id, example.documents, example.candidates, model)
            evidence[example] = label_features(example.id, example.documents, options, topics)
    return {
        field: fit_category([(found[field], example.labels.get(field)) for example, found in evidence.items()])
        for field in ("industry", "org_type")
    }


def _allowed_stems(samples: list[Sample], shipped: Model) -> frozenset[str]:
    """Returns the word stems that may get a weight: the shipped model's, and those beside values on several sites."""
    on_sites = {(feature, sample.example) for sample in samples for feature in sample.features.all()}
    features = [feature for feature, sites in Counter(feature for feature, _ in on_sites).items() if sites > 1]
    features += [feature for weights in shipped.sections.values() for feature in weights]
    return frozenset(feature.partition(":")[2] for feature in features if is_word_feature(feature))


def _weights_of_labelled_values(samples: list[Sample], model: Model) -> Sections:
    """Returns extra weights, grouped by site, that make the model confidently agree with each of the user's labels.

    A value gets a weight only if the model is unsure of it or gets it wrong. A name or an address also gets a weight
    for the spelling that its label uses.
    """
    sections: Sections = {}
    for example, option, target, features, label, _ in samples:
        weights = sections.setdefault(labelled_section(example.id), {})
        log_odds = model.predict(target, features).log_odds
        if shortfall := max(0, _LABELLED_LOG_ODDS - log_odds) if label else min(0, -_LABELLED_LOG_ODDS - log_odds):
            weights[labelled_feature(target, option.mentions[0].value)] = round(shortfall, 2)
        if label and option.field in SPELLED_FIELDS:
            wanted = items(option.field, example.labels.get(option.field))
            wanted |= items(option.field, example.labels.get("company_address"))
            spellings = (str(mention.value) for mention in option.mentions[:MAX_SPELLINGS])
            weights |= {labelled_feature(SPELLING, one): 1.0 for one in spellings if items(option.field, one) <= wanted}
    return sections


def _notes_on_missed_labels(example: Example, model: Model) -> Iterator[str]:
    """Yields a note for each labelled field of a site that the model still gets wrong."""
    options = decide(example.id, example.documents, example.candidates, model)
    for field in (field for field in CHECKED_FIELDS if field in example.labels):
        values = [str(one.value) if one.field == "addresses" else one.value for one in options if one.chosen == field]
        found = values if field in LIST_FIELDS else next(iter(values), None)
        if items(field, found) != items(field, example.labels[field]):
            yield f"{example.id}: no reading of the pages gives the labelled {field}. Set it with `firmy correct`."
