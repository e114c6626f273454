"""Fits the two models that read text: the block classifier and the tagger.

A block is a line of a page, or a part of a long one. Its kind is company `details`, opening `hours` or `other`. The
tagger marks names and parts of addresses in a window, which is a run of close blocks. `common` is the result of
`common_words`.
"""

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
from ..extraction.models import tagger
from ..extraction.reading.document import Document
from ..text import LOWER, fold, words
from ..vocabulary import EXTRACTION, vocabulary
from .examples import Example

_LOWER_CASE_WORD = re.compile(rf"(?<!\S)[{LOWER}]+(?=[,.:;]?(?:\s|$))")
_MIN_SITES = 4  # that write a word in lower case, for it to be common
_DETAIL_FIELDS = ("company_in", "vat_id", "phones", "emails")
_NATURAL_BLOCK_WEIGHT = 3  # a block of a generated site counts as 1
_MIN_WEIGHT = 0.05  # smaller ones are dropped
_MAX_GAP_IN_ADDRESS = 7  # characters between two parts
_OTHER_BLOCKS_SHARE = 0.3  # of the blocks without details, the tagger learns from this share
_CRF_SETTINGS = {"c1": 0.3, "c2": 0.3, "max_iterations": 70, "feature.minfreq": 3}


def common_words(examples: list[Example]) -> frozenset[str]:
    """Returns the only words that the models may store: keywords, and words that several sites write in lower case.

    Names are capitalised, and therefore stay out of the models.
    """
    sites: Counter[str] = Counter()
    for example in examples:
        sites.update({fold(word) for document in example.documents for word in _LOWER_CASE_WORD.findall(document.text)})
    addresses = vocabulary("addresses", EXTRACTION)
    cues = " ".join([*vocabulary("cues", EXTRACTION).values(), addresses["introducers"], addresses["trailers"]])
    frequent = {word for word, count in sites.items() if count >= _MIN_SITES} - FIRST_NAMES - TOWNS
    return frozenset(frequent | set(filter(str.isalpha, words(cues))) | TITLES)


def labelled_blocks(example: Example) -> dict[str, str]:
    """Returns the kind of each distinct block of a site, by the block's text."""
    return {
        document.text[start:end]: kind
        for document in example.documents
        for (start, end), kind in _blocks_with_kinds(example, document)
    }


def fit_blocks(examples: list[Example], common: frozenset[str]) -> dict[str, dict[str, float]]:
    """Fits the block classifier, and returns the weights of terms for `details` and `hours`, relative to `other`."""
    rows = [
        (text, kind, 1 if example.source == "invented" else _NATURAL_BLOCK_WEIGHT)
        for example in examples
        for text, kind in labelled_blocks(example).items()
    ]
    texts, kinds, weights = zip(*rows, strict=True)
    if len(set(kinds)) < 3:
        raise FirmyError("The labelled pages hold no opening hours or no company details.")
    allowed = {word[: tagger.BLOCK_STEM_LENGTH] for word in common}

    def allowed_terms(text: str) -> list[str]:
        """Returns a block's terms that the model may store: the stems of common words, and shapes of numbers."""
        return [term for term in tagger.block_terms(text) if term in allowed or term[0] == "#" or not term.strip("0©")]

    vectoriser = CountVectorizer(analyzer=allowed_terms, min_df=2)
    # No intercept is needed, because every block has exactly one term that encodes its length.
    model = LogisticRegression(C=0.5, max_iter=500, fit_intercept=False)
    model.fit(vectoriser.fit_transform(texts), kinds, weights)
    by_kind, terms = dict(zip(model.classes_, model.coef_, strict=True)), vectoriser.get_feature_names_out()
    return {
        kind: {
            term: round(weight, 2)
            for term, weight in zip(terms, by_kind[kind] - by_kind["other"], strict=True)
            if abs(weight) >= _MIN_WEIGHT
        }
        for kind in ("details", "hours")
    }


def fit_tagger(examples: list[Example], common: frozenset[str], seed: int) -> bytes:
    """Fits the tagger, and returns the content of its file."""
    random, trainer = Random(seed), pycrfsuite.Trainer("lbfgs", _CRF_SETTINGS, verbose=False)
    for example in examples:
        for tokens, tags in _tagged_sequences(example, random).items():
            trainer.append(tagger.token_features(list(tokens), common), tags)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tagger")
        trainer.train(str(path))
        return path.read_bytes()


def _blocks_with_kinds(example: Example, document: Document) -> Iterator[tuple[tagger.Span, str]]:
    """Yields each block of a page with its right kind, judged by the names, addresses and values in its line."""
    printed = [found for found in example.candidates if found.document is document and found.end > found.start]
    kinds = {document.line_at(start): "details" for start, _, _ in example.tags[document]}
    for found in printed:
        if found.field in _DETAIL_FIELDS:
            kinds[found.line] = "details"
        elif found.field == "opening_hours" and found.value == example.labels.get("opening_hours"):
            for line in range(found.line, document.line_at(found.end) + 1):
                kinds.setdefault(line, "hours")
    for line, span in tagger.blocks_by_line(document, printed).items():
        yield span, kinds.get(line, "other")


def _tagged_sequences(example: Example, random: Random) -> dict[tuple[str, ...], list[str]]:
    """Returns the tagger's training sequences for a site: the tokens of each distinct window, mapped to their tags.

    The windows cover every block of details, and a random share of the other blocks.
    """
    sequences = {}
    for document in example.documents:
        tags = example.tags[document]
        tag_at = {position: tag for start, end, tag in reversed(tags) for position in range(start, end)}
        for (_, end, tag), (start, _, next_tag) in pairwise(tags):
            if tag != next_tag and {tag, next_tag} <= set(tagger.ADDRESS_TAGS) and start - end <= _MAX_GAP_IN_ADDRESS:
                tag_at |= dict.fromkeys(range(end, start), tagger.BETWEEN)
        blocks = _blocks_with_kinds(example, document)
        spans = [span for span, kind in blocks if kind == "details" or random.random() < _OTHER_BLOCKS_SHARE]
        for window in tagger.windows(document, spans):
            tokens = tagger.token_spans(document.text, *window)
            texts = tuple(document.text[start:end] for start, end in tokens)
            sequences[texts] = [tag_at.get(start, tagger.OUTSIDE) for start, _ in tokens]
    return sequences
