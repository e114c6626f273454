"""From labelled sites to the files that learning.models loads."""

from collections.abc import Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any

import orjson

from ..errors import FirmyError
from ..extraction.candidates.candidate import Candidate
from ..extraction.models.blocks import BlockClassifier
from ..extraction.models.categories import evidence_of
from ..extraction.models.proposals import propose
from ..extraction.models.tagger import Tagger
from ..extraction.scoring.scores import Weights, score_options
from ..items import Site
from .category_model import fit_category
from .examples import Example, prepare
from .invented_sites import invented_sites
from .role_model import fit_roles, samples_of
from .text_models import common_words, fit_blocks, fit_tagger
from .topic_model import fit_topics

_PARTS = 4


def real_examples(sites: Iterable[Site], truth: Iterable[Mapping[str, Any]]) -> list[Example]:
    labels = {row["id"]: row for row in truth}
    examples = [prepare(site, labels[site.id], True) for site in sites if site.id in labels and site.pages]
    if not examples:
        raise FirmyError("No site has both pages and labels. The two files must use the same `id`.")
    return sorted(examples, key=lambda example: example.id)


def train_models(real: list[Example], folder: Path, seed: int = 0, invented: int = 600) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    examples = real + [prepare(site, labels, False) for site, labels in invented_sites(invented, seed)]
    common = common_words(examples)

    # The role model must see the tagger's mistakes, so each half of the sites is tagged by models of the other half.
    proposed: dict[Example, list[Candidate]] = {}
    for own, others in ((examples[::2], examples[1::2]), (examples[1::2], examples[::2])):
        blocks, tagger = BlockClassifier(fit_blocks(others, common)), Tagger(fit_tagger(others, common, seed), common)
        for example in own:
            proposed[example] = propose(example.documents, list(map(copy, example.candidates)), blocks, tagger)
    roles = fit_roles(sample for example in examples for sample in samples_of(example, proposed[example]))

    # Likewise, a site's words are scored by a model that has not seen them.
    evidence = {}
    for part in range(_PARTS):
        topics = fit_topics([example for index, example in enumerate(real) if index % _PARTS != part], common)
        for example in real[part::_PARTS]:
            options = score_options(example.id, example.documents, proposed[example], Weights(roles))
            evidence[example] = evidence_of(example.id, example.documents, options, topics)
    categories = {
        field: fit_category(
            [
                (found[field], label)
                for example, found in evidence.items()
                if (label := example.labels.get(field)) in found[field]
            ]
        )
        for field in ("industry", "org_type")
    }

    written = {
        "blocks": {"weights": fit_blocks(examples, common), "words": sorted(common)},
        "roles": roles,
        "topics": fit_topics(real, common),
        "categories": categories,
    }
    folder.joinpath("tagger.crfsuite").write_bytes(fit_tagger(examples, common, seed))
    for name, content in written.items():
        form = orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        is_readable = name in ("roles", "categories")  # small enough for a person to read and compare
        folder.joinpath(f"{name}.json").write_bytes(
            orjson.dumps(content, option=form | orjson.OPT_INDENT_2 * is_readable)
        )
