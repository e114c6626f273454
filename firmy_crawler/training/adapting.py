"""Improves the shipped models with a user's labels, however few sites and fields they cover."""

from importlib.resources import files
from pathlib import Path

from ..extraction.models.loading import load_models
from ..extraction.models.proposals import propose
from ..extraction.scoring.cards.cues import STEM
from ..extraction.scoring.options import Option
from ..extraction.scoring.weights import Weights
from .role_model import RoleFitter, Sample, is_word, samples_of
from .sites.examples import Example
from .topic_model import adapt_topics
from .train import write_model

_OWN_WEIGHT = 8.0  # against 1 for a site that the shipped models learnt from, up to:
_OWN_TOTAL = 200.0
_KEPT = ("blocks.json", "tagger.crfsuite", "deciding.json", "categories.json")


def adapt_models(own: list[Example], known: list[Example], folder: Path) -> None:
    """Corrects the shipped weights. The `known` sites hold them in place wherever the user's labels are silent."""
    shipped, samples = load_models(), []
    weight = max(1.0, min(_OWN_WEIGHT, _OWN_TOTAL / len(own)))
    for example in own + known:
        example.proposed = propose(example.documents, example.candidates, shipped.blocks, shipped.tagger)
        found = list(samples_of(example, example.scored(shipped.roles)))
        for sample in found:
            if example.source == "real":
                sample.weight *= weight
            else:  # to stay as they are, not to be learnt a second time
                sample.answer = sample.option.answer(sample.question)
        samples += found
    roles = RoleFitter(samples, shipped.roles, _stems(samples, shipped.roles)).fit({*own, *known})

    folder.mkdir(parents=True, exist_ok=True)
    for name in _KEPT:
        folder.joinpath(name).write_bytes(files("firmy_crawler.models").joinpath(name).read_bytes())
    write_model(folder, "roles", roles)
    write_model(folder, "topics", adapt_topics(shipped.topics.topics, own))


def _stems(samples: list[Sample], shipped: Weights) -> frozenset[str]:
    """The words that the shipped weights know, and those that stand by values on two of the user's sites."""
    sites: dict[str, set[Example]] = {}
    for sample in samples:
        for feature in _words(sample.option) if sample.example.source == "real" else ():
            sites.setdefault(feature, set()).add(sample.example)
    features = [name for listed in shipped.sections.values() for name in listed if is_word(name)]
    features += [name for name, found in sites.items() if len(found) > 1]
    return frozenset(name.partition(":")[2][:STEM] for name in features)


def _words(option: Option) -> list[str]:
    return list(filter(is_word, option.features.union(*option.settings.values())))
