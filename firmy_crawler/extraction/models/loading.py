"""Loads a folder of trained models. They are plain weights, so no pickle and no scikit-learn is needed to use them."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import orjson

from ...errors import FirmyError
from ..scoring.model import Model
from .categories import Topics
from .tagger import BlockClassifier, Tagger


@dataclass(frozen=True, slots=True)
class Models:
    blocks: BlockClassifier
    tagger: Tagger
    values: Model
    topics: Topics
    categories: dict[str, dict[str, float]]  # weights, by field


@cache
def load_models(folder: Path | None = None) -> Models:
    """Returns the models in a folder that `firmy train` wrote, or else those that come with the package."""
    source = folder or files("firmy_crawler.models")
    if source.joinpath("roles.json").is_file() and not source.joinpath("values.json").is_file():
        raise FirmyError(f"An older release trained the models in {source}. Train them again with `firmy train`.")
    try:
        blocks, values, topics, categories = (
            orjson.loads(source.joinpath(f"{name}.json").read_bytes())
            for name in ("blocks", "values", "topics", "categories")
        )
        tagger = Tagger(source.joinpath("tagger.crfsuite").read_bytes(), frozenset(blocks["words"]))
        return Models(BlockClassifier(blocks["weights"]), tagger, Model(values), topics, categories)
    except (OSError, ValueError, KeyError) as error:
        raise FirmyError(f"{source} does not hold the models that `firmy train` writes: {error}") from error
