"""Writes the output of `firmy explain`, which shows why each value of a site was taken or rejected.

An option is one distinct value that was found on the site. A feature is a fact about it, which the model weighs.
"""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import fields

from ...items import Site
from ...record import Company
from ...vocabulary import EXTRACTION, vocabulary
from ..scoring.chances import field_chances
from ..scoring.decision import LIKELY
from ..scoring.model import SEAT, Model, labelled_feature, probability
from ..scoring.options import Features, Option
from .company import value_text

_MAX_REJECTED = 8  # for each field, unless all are asked for
_LARGE_WEIGHT = 0.5  # a feature that weighs less shares its line with others


def explanation(site: Site, model: Model, field: str | None = None) -> Iterator[str]:
    """Yields the lines of `firmy explain` for an extracted site: each field's values, and why they were chosen or not.

    With a `field`, only that field is shown, with all its rejected values.
    """
    if site.company is None:
        return
    yield " ".join(filter(None, [f"{site.id}:", site.company.status, site.company.status_detail]))
    yield from (f"  {page.document.kind} page: {page.url}" for page in site.pages if page.document)
    chances = {one.field: one.chance for one in field_chances(site.options or [])}
    names = ["addresses" if field == "company_address" else field] if field else [one.name for one in fields(Company)]
    for name in names:
        options = [option for option in site.options or [] if option.field == name and option.probability]
        options.sort(key=lambda option: (not option.chosen, -option.probability))
        shown = len(options) if field else sum(bool(option.chosen) for option in options) + _MAX_REJECTED
        titles = ["company_address", name] if name == "addresses" else [name]
        for title in titles if options or field else ():
            yield f"{title}: right as a whole with a chance of {chances[title]:.2f}" if title in chances else title
        if field and not options:
            yield "  no value was found on these pages"
        for option in options[:shown]:
            yield from _option_lines(site.id, option, model)
        if len(options) > shown:
            yield f"  and {len(options) - shown} more rejected, which --field {name} shows"
    if site.company.branches and not field:
        yield "branches"
        for branch in site.company.branches:
            details = [branch.name, branch.address, *branch.phones, *branch.emails, value_text(branch.opening_hours)]
            yield f"  {' | '.join(filter(None, details))}"
    yield ""


def _option_lines(site_id: str, option: Option, model: Model) -> Iterator[str]:
    """Yields lines that show whether a value was taken, its source, any rule that decided it, and its weights."""
    verdict = "rejected" if not option.chosen else "seat" if option.chosen == "company_address" else "taken"
    yield f"  {verdict} {option.probability:.2f}  {value_text(option.value)}"
    yield f'      "{option.cited.text[:100]}" on {option.cited.document.url} ({option.cited.method})'
    if option.constraint:
        yield f"      constraint: {option.constraint}"
    if option.features:
        yield from _weight_lines(site_id, option, option.kind, option.features, model)
        if option.kind == "addresses" and option.probability >= LIKELY:
            yield "      whether it is the seat:"
            yield from _weight_lines(site_id, option, SEAT, option.features, model)


def _weight_lines(site_id: str, option: Option, target: str, features: Features, model: Model) -> Iterator[str]:
    """Yields lines with each feature's weight in one prediction, the largest first, and their sum.

    `target` is what was predicted: the option's kind, or `seat` for whether an address is the registered one.
    """
    weights, best = model.weights(target), model.predict(target, features).mention
    terms = [(weights.get(name, 0.0), name) for name in (*features.of_value, *features.of_mentions[best])]
    terms.append(
        (model.labelled_weights(site_id).get(labelled_feature(target, option.mentions[0].value), 0.0), "labelled")
    )
    terms = sorted((term for term in terms if round(term[0], 2)), key=lambda term: (-abs(term[0]), term[1]))
    for weight, name in terms:
        if abs(weight) >= _LARGE_WEIGHT:
            yield f"      {weight:+.2f}  {name:<28}  {_meaning_of(name)}".rstrip()
    small = ", ".join(f"{weight:+.2f}\xa0{name}" for weight, name in terms if abs(weight) < _LARGE_WEIGHT)
    yield from (f"      {line}".replace("\xa0", " ") for line in textwrap.wrap(small, 110, break_on_hyphens=False))
    total = math.fsum(weight for weight, _ in terms)
    yield f"      = {total:+.2f} in log-odds, which is a probability of {probability(total):.2f}"


def _meaning_of(feature: str) -> str:
    """Returns what a feature means, from data/reasons.toml, or an empty string if that does not list it."""
    reasons = vocabulary("reasons", EXTRACTION)
    if "&" in feature:
        return ", and ".join(_meaning_of(part) or part for part in feature.split("&"))
    kind, _, detail = feature.partition(":")
    if feature in reasons["features"]:
        return str(reasons["features"][feature])
    if kind == "any":
        return f"somewhere: {_meaning_of(detail) or detail}"
    if kind in reasons["places"]:
        return f"{reasons['places'][kind]} {reasons['cues'].get(detail, detail)}"
    return str(reasons["kinds"].get(kind, "").format(detail))
