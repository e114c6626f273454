"""Invented, labelled Czech sites. They add what a small real corpus lacks: staff lists, chains and terms."""

import gzip
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

import orjson

from ...items import Page, Site
from ...vocabulary import vocabulary
from .slots import Slots

Labels = dict[str, Any]

_SLOT = re.compile(r"\{(\w+)(?:\*(\d+)-(\d+))?\}")
_KINDS = ["company"] * 9 + ["sole_trader"] * 6 + ["unknown"] * 3 + ["non_profit", "public"] * 2
# Each page with its title and the share of sites that have it.
_PAGES = {
    "home": ("", "Úvod", 1.0),
    "contact": ("kontakt", "Kontakt", 0.7),
    "about": ("o-nas", "O nás", 0.4),
    "article": ("aktuality", "Aktuality", 0.3),
    "terms": ("obchodni-podminky", "Obchodní podmínky", 0.2),
    "privacy": ("gdpr", "Ochrana osobních údajů", 0.2),
}


@cache
def _grammar() -> dict[str, list[str]]:
    rules = vocabulary("invented", "firmy_crawler.training")
    return {name: re.split(r" ¦ |\n", text.replace("∅", "")) for name, text in rules.items()}


def _invent(random: Random) -> tuple[Site, Labels]:
    kind = random.choice(_KINDS)

    def fill(slot: re.Match[str]) -> str:
        alternatives = _grammar().get(f"{slot[1]}_{kind}") or _grammar().get(slot[1])
        if alternatives is None:
            return str(getattr(facts, slot[1])())
        chosen = random.choice(alternatives)  # a repeated part keeps one layout, as real lists do
        return "".join(expand(chosen) for _ in range(random.randint(int(slot[2]), int(slot[3])) if slot[2] else 1))

    def expand(text: str) -> str:
        return _SLOT.sub(fill, text)

    facts = Slots(random, kind, expand)
    site = Site(facts.operator.domain)
    header, footer = expand("{header}"), expand("{footer}")
    for rule, (path, title, share) in _PAGES.items():
        if random.random() < share:
            head = f"<title>{title} | {facts.brand()}</title>"
            body = f"{header}<main>{expand(f'{{{rule}}}')}</main>{footer}"
            site.pages.append(Page(f"https://{site.id}/{path}", f"<html><head>{head}</head><body>{body}</body></html>"))
    # A branch's hours would be the right ones on a site that prints no others, and nobody's contacts the only ones.
    for field in ("opening_hours", "phones", "emails"):
        if not facts.labels[field] and (
            (field == "opening_hours" and facts.labels["addresses"]) or facts.labels.get(f"personal_{field}")
        ):
            del facts.labels[field]
    return site, facts.labels


def invented_sites(count: int, seed: int) -> Iterator[tuple[Site, Labels]]:
    for number in range(count):
        yield _invent(Random(f"{seed}/{number}"))


# Model-written, labelled sites with invented details, laid out as the Czech web lays them out.


def written_sites(held_out: bool = False) -> Iterator[tuple[Site, dict[str, Any]]]:
    """The sites for training, or else those that no training sees, so that the tests can score the shipped models."""
    for line in gzip.decompress(
        files("firmy_crawler.training").joinpath("data", "written_sites.jsonl.gz").read_bytes()
    ).splitlines():
        row = orjson.loads(line)
        if row["held_out"] == held_out:
            yield Site(row["labels"]["id"], [Page(*page) for page in row["pages"].items()]), row["labels"]
