"""Fits every model from the start on labelled sites, and writes the files that extraction.models.loading reads.

An example is a site with its labels, which are the right values of its record.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson

from ..errors import FirmyError
from ..extraction.models.categories import label_features
from ..extraction.scoring.cues import STEM_LENGTH
from ..extraction.scoring.decision import decide
from ..extraction.scoring.model import Model
from ..items import Site
from .category_models import fit_category, fit_topics
from .examples import Example, make_example
from .sites.invented import invented_sites, written_sites
from .text_models import common_words, fit_blocks, fit_tagger
from .value_model import fit_model, prior_model, samples_of

_FOLDS = 4


def real_examples(sites: Iterable[Site], truth: Iterable[Mapping[str, Any]]) -> list[Example]:
    """Returns an example for each site that has both pages and labels, sorted by id."""
    labels = {row["id"]: row for row in truth}
    examples = [make_example(site, labels[site.id], "real") for site in sites if site.id in labels and site.pages]
    if not examples:
        raise FirmyError("No site has both pages and labels. The two files must use the same `id`.")
    return sorted(examples, key=lambda example: example.id)


def written_examples() -> list[Example]:
    """Returns the model-written sites that come with the package, without those that are kept for the tests."""
    return [make_example(site, labels, "written") for site, labels in written_sites()]


def invented_examples(count: int = 600, seed: int = 0) -> list[Example]:
    """Returns sites that are generated from the grammar in data/invented.toml."""
    return [make_example(site, labels, "invented") for site, labels in invented_sites(count, seed)]


def train_models(examples: list[Example], folder: Path, seed: int = 0) -> None:
    """Fits every model from the start, and writes them to a folder."""
    common, prior = common_words(examples), prior_model()
    samples = [sample for example in examples for sample in samples_of(example, prior)]
    model = Model(fit_model(samples, prior, frozenset(word[:STEM_LENGTH] for word in common)))
    with_industry = [example for example in examples if example.source != "invented"]

    folder.mkdir(parents=True, exist_ok=True)
    folder.joinpath("tagger.crfsuite").write_bytes(fit_tagger(examples, common, seed))
    write_model(folder, "blocks", {"weights": fit_blocks(examples, common), "words": sorted(common)})
    write_model(folder, "values", model.sections)
    write_model(folder, "topics", fit_topics(with_industry, common))
    write_model(folder, "categories", _fit_categories(with_industry, model, common))


def write_model(folder: Path, name: str, content: Any) -> None:
    """Writes NAME.json. The small models are indented, so that a person can read and compare them."""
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
