"""Improves the shipped models with a user's labels, however few sites and fields they cover."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from ..analysis.agreement import items
from ..extraction.models.loading import load_models
from ..extraction.scoring.cues import STEM
from ..extraction.scoring.decision import LISTS, SPELLING, decide
from ..extraction.scoring.doubt import CHECKED_FIELDS
from ..extraction.scoring.model import Model, labelled_feature, labelled_section, probability
from .category_models import adapt_topics
from .sites.examples import Example
from .train import write_model
from .value_model import Sample, Sections, fit_model, is_word, samples_of

_OWN_WEIGHT, _OWN_TOTAL = 8.0, 200.0  # how much one of the user's sites counts, and all of them together
_SURE = 4.0  # the log-odds, for or against, that a labelled value gets at least
_KEPT = ("blocks.json", "tagger.crfsuite", "categories.json")


def adapt_models(own: list[Example], known: list[Example], folder: Path) -> list[str]:
    """Writes the improved models, and returns a note on each label that they still miss.

    The `known` sites hold the shipped weights in place wherever the user's labels are silent.
    """
    shipped = load_models()
    weight = max(1.0, min(_OWN_WEIGHT, _OWN_TOTAL / len(own)))
    labelled = [sample for example in own for sample in samples_of(example, shipped.values, every_person=True)]
    samples = [sample._replace(weight=weight * sample.weight) for sample in labelled]
    for sample in (sample for example in known for sample in samples_of(example, shipped.values)):
        chance = probability(shipped.values.answer(sample.question, sample.features).log_odds)
        samples += [sample._replace(answer=True, weight=sample.weight * chance)]
        samples += [sample._replace(answer=False, weight=sample.weight * (1 - chance))]
    sections = fit_model(samples, shipped.values, _stems(labelled, shipped.values))
    sections |= _weights_of_labelled_values(labelled, Model(sections))

    folder.mkdir(parents=True, exist_ok=True)
    for name in _KEPT:
        folder.joinpath(name).write_bytes(files("firmy_crawler.models").joinpath(name).read_bytes())
    write_model(folder, "values", sections)
    write_model(folder, "topics", adapt_topics(shipped.topics.topics, own))
    model = Model(sections)
    return [note for example in own for note in _still_missed(example, model)]


def _stems(samples: list[Sample], shipped: Model) -> frozenset[str]:
    """Returns the words that the shipped weights know, and those that stand by values on two of the user's sites."""
    sites: dict[str, set[Example]] = {}
    for sample in samples:
        for feature in filter(is_word, sample.features.all()):
            sites.setdefault(feature, set()).add(sample.example)
    features = [name for listed in shipped.sections.values() for name in listed if is_word(name)]
    features += [name for name, found in sites.items() if len(found) > 1]
    return frozenset(name.partition(":")[2][:STEM] for name in features)


def _weights_of_labelled_values(samples: list[Sample], model: Model) -> Sections:
    """Gives a labelled value a weight of its own where the shared weights leave it in doubt or get it wrong."""
    sections: Sections = {}
    for example, option, question, features, answer, _ in samples:
        weights = sections.setdefault(labelled_section(example.id), {})
        log_odds = model.answer(question, features).log_odds
        if lack := max(0, _SURE - log_odds) if answer else min(0, -_SURE - log_odds):
            weights[labelled_feature(question, option.mentions[0].value)] = round(lack, 2)
        if answer and option.field in ("company_name", "trade_name", "addresses"):
            wanted = items(option.field, example.labels.get(option.field))
            wanted |= items(option.field, example.labels.get("company_address"))
            spellings = (str(mention.value) for mention in option.mentions[:40])
            weights |= {labelled_feature(SPELLING, one): 1.0 for one in spellings if items(option.field, one) <= wanted}
    return sections


def _still_missed(example: Example, model: Model) -> Iterator[str]:
    options = decide(example.id, example.documents, example.candidates, model)
    for field in (field for field in CHECKED_FIELDS if field in example.labels):
        values = [str(one.value) if one.field == "addresses" else one.value for one in options if one.chosen == field]
        if items(field, values if field in LISTS else next(iter(values), None)) != items(field, example.labels[field]):
            yield f"{example.id}: no reading of the pages gives the labelled {field}. Set it with `firmy correct`."
