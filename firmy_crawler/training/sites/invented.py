"""Labelled Czech sites with invented details: model-written ones, and ones that a grammar generates.

They add what a small real corpus lacks, such as staff lists, chains of shops and legal terms.
"""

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
_ORG_TYPES = ["company"] * 9 + ["sole_trader"] * 6 + ["unknown"] * 3 + ["non_profit", "public"] * 2
# Each page with its path, its title and the share of sites that have it.
_PAGES = {
    "home": ("", "Úvod", 1.0),
    "contact": ("kontakt", "Kontakt", 0.7),
    "about": ("o-nas", "O nás", 0.4),
    "article": ("aktuality", "Aktuality", 0.3),
    "terms": ("obchodni-podminky", "Obchodní podmínky", 0.2),
    "privacy": ("gdpr", "Ochrana osobních údajů", 0.2),
}


def invented_sites(count: int, seed: int) -> Iterator[tuple[Site, Labels]]:
    """Yields generated sites with their labels. The same seed gives the same sites."""
    for number in range(count):
        yield _generate_site(Random(f"{seed}/{number}"))


def written_sites(held_out: bool = False) -> Iterator[tuple[Site, Labels]]:
    """Yields the model-written sites for training, or with `held_out` those that are kept for the tests."""
    file = files("firmy_crawler.training").joinpath("data", "written_sites.jsonl.gz")
    for line in gzip.decompress(file.read_bytes()).splitlines():
        row = orjson.loads(line)
        if row["held_out"] == held_out:
            yield Site(row["labels"]["id"], [Page(*page) for page in row["pages"].items()]), row["labels"]


@cache
def _grammar() -> dict[str, list[str]]:
    """Returns the alternatives of each rule in data/invented.toml."""
    rules = vocabulary("invented", "firmy_crawler.training")
    return {name: re.split(r" ¦ |\n", text.replace("∅", "")) for name, text in rules.items()}


def _generate_site(random: Random) -> tuple[Site, Labels]:
    """Returns a random site from the grammar, and the labels of the facts that it prints."""
    org_type = random.choice(_ORG_TYPES)

    def fill(slot: re.Match[str]) -> str:
        """Returns the text for one slot: an expanded rule of the grammar, or else a fact."""
        alternatives = _grammar().get(f"{slot[1]}_{org_type}") or _grammar().get(slot[1])
        if alternatives is None:
            return str(getattr(facts, slot[1])())
        chosen = random.choice(alternatives)  # a repeated part keeps one layout, as real lists do
        return "".join(expand(chosen) for _ in range(random.randint(int(slot[2]), int(slot[3])) if slot[2] else 1))

    def expand(text: str) -> str:
        return _SLOT.sub(fill, text)

    facts = Slots(random, org_type, expand)
    site = Site(facts.operator.domain)
    header, footer = expand("{header}"), expand("{footer}")
    for rule, (path, title, share) in _PAGES.items():
        if random.random() < share:
            head = f"<title>{title} | {facts.brand()}</title>"
            body = f"{header}<main>{expand(f'{{{rule}}}')}</main>{footer}"
            site.pages.append(Page(f"https://{site.id}/{path}", f"<html><head>{head}</head><body>{body}</body></html>"))
    # Where a site prints only a branch's hours or only employees' contacts, those may be right, so no label is given.
    for field in ("opening_hours", "phones", "emails"):
        if not facts.labels[field] and (
            (field == "opening_hours" and facts.labels["addresses"]) or facts.labels.get(f"personal_{field}")
        ):
            del facts.labels[field]
    return site, facts.labels
