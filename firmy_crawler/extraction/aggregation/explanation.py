"""Says in words why each value of a site was taken or left."""

from collections.abc import Iterator
from dataclasses import fields

from ...items import Site
from ...record import Company
from ..candidates.hours.weekly import DAYS
from ..lexicon import lexicon
from ..scoring.options import ACCEPTED, Option
from ..scoring.weights import Weights

_MOST_REJECTED = 8  # a field
_MOST_REASONS = 3


def explanation(site: Site, weights: Weights) -> Iterator[str]:
    """The lines to print for a site that has been extracted."""
    if site.company is None:
        return
    yield " ".join(filter(None, [f"{site.id}:", site.company.status, site.company.status_detail]))
    yield from (f"  {page.document.kind} page: {page.url}" for page in site.pages if page.document)
    for field in fields(Company):
        options = sorted(
            (option for option in site.options or [] if option.field == field.name and option.confidence),
            key=lambda option: (not option.chosen, -option.confidence),
        )
        shown = sum(bool(option.chosen) for option in options) + _MOST_REJECTED
        if options:
            yield field.name
        for option in options[:shown]:
            yield from _option_lines(option, weights)
        if len(options) > shown:
            yield f"  and {len(options) - shown} more rejected"
    if site.company.branches:
        yield "branches"
    for branch in site.company.branches:
        details = [branch.name, branch.address, *branch.phones, *branch.emails, _week(branch.opening_hours)]
        yield f"  {' | '.join(filter(None, details))}"
    yield ""


def _week(hours: dict[str, str]) -> str:
    return "; ".join(f"{day} {hours[day]}" for day in DAYS if day in hours)


def _option_lines(option: Option, weights: Weights) -> Iterator[str]:
    value, best = option.value, option.mentions[0]
    if option.field == "opening_hours":
        value = _week(value)
    verdict = "rejected" if not option.chosen else "seat" if option.chosen == "company_address" else "taken"
    yield f"  {verdict} {option.confidence:.2f}  {value}"
    yield f'      "{best.text[:100]}" on {best.document.url} ({best.method})'
    if not option.chosen and min(option.answer(question) for question in _questions(option)) >= ACCEPTED:
        yield "      because: another value is likelier or more complete"
    elif reasons := _reasons(option, weights):
        yield f"      because: {'; '.join(reasons)}"


def _questions(option: Option) -> list[str]:
    return [question for question in option.scores if question != "seat"]


def _reasons(option: Option, weights: Weights) -> list[str]:
    """The features that weighed most in the direction of the verdict."""
    sign = 1 if option.chosen else -1
    weighed: dict[str, float] = {}
    for question in _questions(option):
        for feature in option.features | option.reasons[question]:
            weighed[feature] = weighed.get(feature, 0.0) + sign * weights.of(question).get(feature, 0)
    strongest = sorted(
        (feature for feature in weighed if weighed[feature] > 0.4), key=lambda feature: (-weighed[feature], feature)
    )
    phrases = dict.fromkeys(filter(None, map(_in_words, strongest)))
    return list(phrases)[:_MOST_REASONS] or ([] if option.chosen else ["nothing ties it to the site's operator"])


def _in_words(feature: str) -> str | None:
    reasons = lexicon("reasons")
    feature = feature.partition("&")[0].removeprefix("any:")
    place, _, cue = feature.partition(":")
    if place in reasons["places"] and cue in reasons["cues"]:
        return f"{reasons['places'][place]} {reasons['cues'][cue]}"
    phrase: str | None = reasons["features"].get(feature)
    return phrase
