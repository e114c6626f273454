"""Guesses the domains that a company of a given name may have.

A label is a domain without its ending, such as `alfa-brno`. A `Guess` is a label's words with a weight, which is higher
for a likelier one. Where `town` is a list, it has the words of the company's town.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from ...extraction.candidates.names.legal import bare_name, legal_form
from ...extraction.candidates.names.people import name_in
from ...text import fold
from ...vocabulary import folded_set, vocabulary

MAX_WORDS = 12
# The weights here only put the guesses in order. Each is roughly how often such a domain is the right one.
ENDINGS = {"cz": 1.0, "com": 0.12, "eu": 0.1, "org": 0.04, "net": 0.04}
HYPHENATED = 0.4
DOMAIN_IN_THE_NAME = 2.0  # as in "Hoblík.cz s.r.o."

_WORDS = vocabulary("guesses", __package__)
_JOINING, _GENERIC = folded_set(_WORDS["joining"]), folded_set(_WORDS["generic"])
_PREFIXES = sorted(_WORDS["prefixes"].items(), key=lambda entry: -len(entry[0]))
_DOMAIN = re.compile(r"\b[a-z0-9][a-z0-9-]+\.(?:cz|com|eu|net|org|info)\b")
_VALID_LABEL = re.compile(r"[a-z0-9][a-z0-9-]{1,61}[a-z0-9]")
_INITIALS = re.compile(r"\b[a-z](?:[ .&+]+[a-z]\b)+")  # B. H., J & K
_PARTS = re.compile(r" - |[,(/]")

Guess = tuple[list[str], float]  # the words of a domain's label, and their weight


def guess_domains(names: Iterable[str], town: str | None) -> list[str]:
    """Returns the domains that a company with these names in this town may have, the likeliest first."""
    weights: defaultdict[str, float] = defaultdict(float)
    place = _label_words(re.split(r"[-,0-9]| nad | pod | u ", fold(town or ""))[0])
    for name in names:
        weights.update(dict.fromkeys(_DOMAIN.findall(fold(name)), DOMAIN_IN_THE_NAME))
        for words, weight in _weighted_guesses(name, place):
            for label, share in {"-".join(words): HYPHENATED, "".join(words): 1.0}.items():
                for ending, part in ENDINGS.items() if _VALID_LABEL.fullmatch(label) else ():
                    domain = f"{label}.{ending}"
                    weights[domain] = max(weights[domain], weight * share * part)
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _weighted_guesses(name: str, town: list[str]) -> Iterator[Guess]:
    """Yields the guesses for one name, by the rules for an institution, a sole trader or a company."""
    bare = bare_name(name)
    words, person = _label_words(bare), name_in(name)
    for opening, prefixes in _PREFIXES:
        if f"{' '.join(words)} ".startswith(f"{opening} "):
            yield from _institution_guesses(bare[bare.find(opening.split()[-1]) :], opening, prefixes, town)
            yield words, 0.3
            return
    if person and not legal_form(name)[1]:
        given, *_, surname = _label_words(fold(person))
        yield from [([given, surname], 1), ([surname], 0.4), ([surname, given], 0.25), ([surname, *town], 0.11)]
        yield [given[0] + surname], 0.11
        if brand := [word for word in words if word not in _label_words(fold(person))]:  # such as a trade's name
            yield from [(brand, 0.8), ([*brand, surname], 0.8), ([*brand, *town], 0.2), ([*brand[:1], surname], 0.5)]
        return
    yield from _company_guesses(words, town, 1)
    # The brand is often the words in capitals, or the text on one side of a dash, so those get guesses too.
    capitalised = [word for word in name[: len(legal_form(name)[0])].split() if word.isupper() and len(word) > 2]
    brand_in_capitals = fold(" ".join(capitalised))
    for part in [brand_in_capitals, *islice(_PARTS.split(bare), 3)]:
        if _label_words(part) != words:
            yield from _company_guesses(_label_words(part), town, 0.9 if part == brand_in_capitals else 0.5)


def _company_guesses(words: list[str], town: list[str], weight: float) -> Iterator[Guess]:
    """Yields the usual ways to shorten a company's name: all its words, the distinctive ones, initials, and so on.

    `words` are those of the name, and `weight` multiplies the weight of every guess.
    """
    plain = [word for word in words if word not in _JOINING]
    distinctive = [word for word in plain if word not in _GENERIC and word not in town]
    if not plain:
        return
    yield words, weight * (1 if len(words) < 4 else 0.3)
    yield plain, weight * (0.6 if len(plain) < 4 else 0.2)
    yield distinctive, weight * (0.7 if len(distinctive) < 4 else 0.2)
    yield words[: words.index(distinctive[-1]) + 1] if distinctive else [], weight * 0.3
    yield plain[:2], weight * 0.35
    yield distinctive[:1], weight * 0.35
    yield distinctive[-1:], weight * 0.15
    yield distinctive[:2][::-1], weight * 0.11
    if len(plain) > 2:
        initials = "".join(word[0] for word in plain)
        yield [initials], weight * 0.15
        yield [initials[:-1], plain[-1]], weight * 0.3  # as in oa-hoblik for Okresní autodoprava Hoblík
    if 0 < len(distinctive) < 3:
        yield [*distinctive, *town], weight * 0.2
        yield [*distinctive[:1], *town], weight * 0.1
        yield [*distinctive, "sro"], weight * 0.09
        yield [*distinctive, "cz"], weight * 0.06


def _institution_guesses(rest: str, opening: str, prefixes: list[str], town: list[str]) -> Iterator[Guess]:
    """Yields guesses such as `zs-komenskeho` for an institution such as `Základní škola Komenského`.

    `opening` is the kind of institution that the name starts with, and `prefixes` are the kind's abbreviations, such as
    `zs`. `rest` is the name from the last word of `opening` on. Each prefix is joined with each part of `rest`, and
    with the town.
    """
    parts = [
        [
            word
            for word in _label_words(part)
            if word not in {*_JOINING, *opening.split(), "okres"} and not word.isdecimal()
        ]
        for part in _PARTS.split(rest)
    ]
    names = [words for words in [*parts[:4], town] if words]
    for rank, prefix in enumerate(prefixes, 1):
        for place, words in enumerate(names, 1):
            start = [prefix] if prefix else []
            yield [*start, *words], 1 / rank / place**0.5
            yield [*start, words[0]], 0.5 / rank / place**0.5
            yield [*start, words[-1]], 0.3 / rank / place**0.5


def _label_words(folded: str) -> list[str]:
    """Returns the words of a lower-case name as a domain would spell them, with initials such as `b. h.` joined."""
    joined = _INITIALS.sub(lambda initials: re.sub(r"\W", "", initials[0]), folded)
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])[.'](?=[a-z])(?!(?:cz|com|eu)\b)", "", joined))[:MAX_WORDS]
