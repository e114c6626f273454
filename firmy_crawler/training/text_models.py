"""Fits the two models that read text: the block classifier and the tagger."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

import pycrfsuite
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from ..errors import FirmyError
from ..extraction.candidates.addresses.parts import TOWNS
from ..extraction.candidates.names.people import FIRST_NAMES, TITLES
from ..extraction.lexicon import lexicon
from ..extraction.models.tagger import BETWEEN, OUTSIDE, PARTS, blocks_of, features_of, terms, token_spans, windows
from ..extraction.reading.document import Document
from ..text import LOWER, fold, words
from .sites.examples import Example

_LOWER_CASE_WORD = re.compile(rf"(?<!\S)[{LOWER}]+(?=[,.:;]?(?:\s|$))")
_LEAST_SITES = 4
_LONGEST_GAP = 7
_DETAILS = ("company_in", "vat_id", "phones", "emails")


def common_words(examples: list[Example]) -> frozenset[str]:
    """The only words that the models may hold: cues, and what several sites write in lower case, as no name is."""
    sites: Counter[str] = Counter()
    for example in examples:
        sites.update({fold(word) for document in example.documents for word in _LOWER_CASE_WORD.findall(document.text)})
    listed = " ".join([*lexicon("cues").values(), *(lexicon("addresses")[name] for name in ("leads", "trailers"))])
    found = {word for word, count in sites.items() if count >= _LEAST_SITES} - FIRST_NAMES - TOWNS
    return frozenset(found | set(filter(str.isalpha, words(listed))) | TITLES)


def _kinds(example: Example, document: Document) -> Iterator[tuple[tuple[int, int], str]]:
    shown = [
        candidate
        for candidate in example.candidates
        if candidate.document is document and candidate.end > candidate.start
    ]
    kinds = {document.line_at(start): "details" for start, _, _ in example.tags[document]}
    for candidate in shown:
        if candidate.field in _DETAILS:
            kinds[candidate.line] = "details"
        elif candidate.field == "opening_hours" and candidate.value == example.labels.get("opening_hours"):
            for line in range(candidate.line, document.line_at(candidate.end) + 1):
                kinds.setdefault(line, "hours")
    for line, span in blocks_of(document, shown).items():
        yield span, kinds.get(line, "other")


def labelled_blocks(example: Example) -> dict[str, str]:
    """The kind of each distinct block of a site, by its text."""
    return {
        document.text[start:end]: kind
        for document in example.documents
        for (start, end), kind in _kinds(example, document)
    }


def fit_blocks(examples: list[Example], common: frozenset[str]) -> dict[str, dict[str, float]]:
    rows = [
        (text, kind, 1 if example.source == "invented" else 3)
        for example in examples
        for text, kind in labelled_blocks(example).items()
    ]
    texts, kinds, weights = zip(*rows, strict=True)
    allowed = {word[:6] for word in common}
    vectoriser = CountVectorizer(
        analyzer=lambda text: [
            term for term in terms(text) if term in allowed or term[0] == "#" or not term.strip("0©")
        ],
        min_df=2,
    )
    # Every block has one term for its length, which stands in for the intercept.
    model = LogisticRegression(C=0.5, max_iter=500, fit_intercept=False).fit(
        vectoriser.fit_transform(texts), kinds, weights
    )
    by_kind = dict(zip(model.classes_, model.coef_, strict=True))
    if len(by_kind) < 3:
        raise FirmyError("The labelled pages hold no opening hours or no company details.")
    names = vectoriser.get_feature_names_out()
    return {
        kind: {
            name: round(weight, 2)
            for name, weight in zip(names, by_kind[kind] - by_kind["other"], strict=True)
            if abs(weight) >= 0.05
        }
        for kind in ("details", "hours")
    }


def _sequences(example: Example, random: Random) -> dict[tuple[str, ...], list[str]]:
    sequences = {}
    for document in example.documents:
        tag_at = {
            position: tag for start, end, tag in reversed(example.tags[document]) for position in range(start, end)
        }
        for (_, end, tag), (start, _, following) in pairwise(example.tags[document]):
            if tag != following and {tag, following} <= set(PARTS) and start - end <= _LONGEST_GAP:
                tag_at |= dict.fromkeys(range(end, start), BETWEEN)
        spans = [span for span, kind in _kinds(example, document) if kind == "details" or random.random() < 0.3]
        for window in windows(document, spans):
            places = token_spans(document.text, *window)
            sequences[tuple(document.text[start:end] for start, end in places)] = [
                tag_at.get(start, OUTSIDE) for start, _ in places
            ]
    return sequences


def fit_tagger(examples: list[Example], common: frozenset[str], seed: int) -> bytes:
    random = Random(seed)
    trainer = pycrfsuite.Trainer(
        "lbfgs", {"c1": 0.3, "c2": 0.3, "max_iterations": 70, "feature.minfreq": 3}, verbose=False
    )
    for example in examples:
        for tokens, tags in _sequences(example, random).items():
            trainer.append(features_of(list(tokens), common), tags)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tagger")
        trainer.train(str(path))
        return path.read_bytes()
