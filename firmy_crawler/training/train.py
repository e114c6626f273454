"""From labelled sites to the files that extraction.models.loading reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson

from ..errors import FirmyError
from ..extraction.models.categories import TopicModel, evidence_of
from ..extraction.scoring.cues import STEM
from ..extraction.scoring.decision import decide
from ..extraction.scoring.model import Model
from ..extraction.scoring.options import Option
from ..items import Site
from .category_models import fit_category, fit_topics
from .sites.examples import Example, prepare
from .sites.invented import invented_sites, written_sites
from .text_models import common_words, fit_blocks, fit_tagger
from .value_model import fit_model, prior, samples_of

_FOLDS = 4


def real_examples(sites: Iterable[Site], truth: Iterable[Mapping[str, Any]]) -> list[Example]:
    labels = {row["id"]: row for row in truth}
    examples = [prepare(site, labels[site.id], "real") for site in sites if site.id in labels and site.pages]
    if not examples:
        raise FirmyError("No site has both pages and labels. The two files must use the same `id`.")
    return sorted(examples, key=lambda example: example.id)


def written_examples() -> list[Example]:
    return [prepare(site, labels, "written") for site, labels in written_sites()]


def invented_examples(count: int = 600, seed: int = 0) -> list[Example]:
    return [prepare(site, labels, "invented") for site, labels in invented_sites(count, seed)]


def train_models(examples: list[Example], folder: Path, seed: int = 0) -> None:
    """Fits every model anew."""
    common = common_words(examples)
    start = prior()
    samples = [sample for example in examples for sample in samples_of(example, start)]
    model = Model(fit_model(samples, start, frozenset(word[:STEM] for word in common)))
    decided = {
        example: decide(example.id, example.documents, example.candidates, model)
        for example in examples
        if example.source != "invented"
    }

    folder.mkdir(parents=True, exist_ok=True)
    folder.joinpath("tagger.crfsuite").write_bytes(fit_tagger(examples, common, seed))
    write_model(folder, "blocks", {"weights": fit_blocks(examples, common), "words": sorted(common)})
    write_model(folder, "values", model.sections)
    write_model(folder, "topics", fit_topics(list(decided), common))
    write_model(folder, "categories", _fit_categories(decided, common))


def _fit_categories(decided: dict[Example, list[Option]], common: frozenset[str]) -> dict[str, dict[str, float]]:
    examples, evidence = list(decided), {}
    for fold in range(_FOLDS):
        topics = fit_topics([example for index, example in enumerate(examples) if index % _FOLDS != fold], common)
        model = TopicModel(topics)
        for example in examples[fold::_FOLDS]:
            evidence[example] = evidence_of(example.id, example.documents, decided[example], model)
    return {
        field: fit_category(
            [
                (found[field], label, example.weight)
                for example, found in evidence.items()
                if (label := example.labels.get(field)) in found[field]
            ]
        )
        for field in ("industry", "org_type")
    }


def write_model(folder: Path, name: str, content: Any) -> None:
    form = orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    is_readable = name in ("values", "categories")  # small enough for a person to read and compare
    folder.joinpath(f"{name}.json").write_bytes(orjson.dumps(content, option=form | orjson.OPT_INDENT_2 * is_readable))
