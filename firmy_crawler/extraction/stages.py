"""The stages that turn a site's pages into its record. Pipelines, the command line and the Python API all run these.

A stage is a function that takes a `Site` and works on it in place. A candidate is one mention of a possible value of
the record. `models` is a folder of trained models, or None for those that come with the package.
"""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from ..errors import FirmyError
from ..items import Site
from ..record import Company
from . import candidates
from .aggregation.company import build_company
from .aggregation.redaction import public_text as public_text
from .candidates.candidate import Candidate
from .candidates.metadata import find_in_metadata
from .models.categories import label_features, likeliest_labels
from .models.loading import Models, load_models
from .models.tagger import tagged_candidates
from .profile.country import add_country, set_country
from .profile.filling import add_profile, note_unread
from .questions.answering import answer_questions
from .reading.cleaning import is_garbled
from .reading.document import Document
from .reading.page import open_page, read_page
from .scoring.cards import release_cards
from .scoring.cues import PAGE_TYPES, set_page_types
from .scoring.decision import decide

METHODS = ("metadata", "regex", "ml", "all")
Stage = Callable[[Site], object]
_READABLE_STATUSES = ("ok", "partial")


def read(site: Site) -> list[Document]:
    """Returns the site's pages as text documents, the home page first, or none if its crawl failed.

    Each page is read only once.
    """
    if site.status not in _READABLE_STATUSES or not site.pages:
        return []
    home = read_page(site.pages[0])
    return [home, *(read_page(page, home) for page in site.pages[1:])]


def add_metadata(site: Site) -> None:
    """Adds the candidates from JSON-LD, microdata, RDFa and microformats."""
    seen: set[str] = set()
    for document in read(site):
        site.candidates += find_in_metadata(document, seen)


def add_rules(site: Site) -> None:
    """Sets each page's type, adds the candidates that the rules find, and decides the site's country."""
    for stage in _rule_stages():
        stage(site)


def apply_models(site: Site, models: Path | None = None) -> None:
    """Scores the candidates, and names the industry and the organisation type."""
    _score(site, load_models(models))
    _classify(site, load_models(models))


def aggregate(site: Site) -> Company:
    """Builds, stores and returns the site's record, from its candidates, which are scored first if they are not yet.

    The record also gets the profile fields, such as the description, the country, and answers to the user's questions.
    """
    documents = read(site)
    if site.country is None:  # the rules did not run, or found no sign
        set_country(site, documents)
    if site.options is None:
        _score(site, load_models())
    site.company = build_company(site, site.options or [])
    add_profile(site.company, documents)
    note_unread(site.company, documents)
    add_country(site.company, site.country)
    if site.company.description and is_garbled(site.company.description, documents[0].text):
        site.company.description = None
        del site.company.evidence["description"]
    answer_questions(site, site.company, documents)
    release_cards(site.options or [])
    return site.company


def stages_of(method: str, models: Path | None) -> list[Stage]:
    """Returns the stages that come before `aggregate`, in their order. Raises unless `method` is one of `METHODS`."""
    if method not in METHODS:
        raise FirmyError(f"Unknown method {method!r}. Use one of: {', '.join(METHODS)}.")
    tag, score, classify = (partial(stage, models=load_models(models)) for stage in (_tag, _score, _classify))
    by_method: dict[str, list[Stage]] = {
        "metadata": [add_metadata, score],
        "regex": [*_rule_stages(), score],
        "ml": [*_rule_stages(), tag, score, classify],
        "all": [add_metadata, *_rule_stages(), score, classify],
    }
    return [_parse, read, *by_method[method]]


def extract_site(site: Site, method: str = "all", models: Path | None = None) -> Company:
    """Runs all stages on one site, and returns its record."""
    for stage in stages_of(method, models):
        stage(site)
    return aggregate(site)


def _parse(site: Site) -> None:
    """Parses the pages' HTML without extracting text. A batch of sites is faster with this as a stage of its own."""
    for page in site.pages if site.status in _READABLE_STATUSES else ():
        page.document = page.document or open_page(page.url, page.content)


@cache
def _rule_stages() -> list[Stage]:
    """Returns the steps of `add_rules`, with one for each module in the `candidates` package that has a `find`.

    A batch is faster if each rule reads all its sites in turn, since the rule's code then stays in the CPU's caches.
    """
    found = pkgutil.walk_packages(candidates.__path__, f"{candidates.__name__}.")
    modules = [import_module(module.name) for module in found]
    rules = [partial(_apply_rule, module.find) for module in modules if hasattr(module, "find")]
    return [_sort_pages, *rules, _sort_candidates, lambda site: set_country(site, read(site))]


def _sort_pages(site: Site) -> None:
    """Sets each page's type and sorts the pages by it, since the first mention of a value weighs more."""
    set_page_types(read(site))
    if site.status in _READABLE_STATUSES:
        site.pages[1:] = sorted(site.pages[1:], key=lambda page: (PAGE_TYPES.index(read_page(page).kind), page.url))


def _apply_rule(find: Callable[[Document], Iterable[Candidate]], site: Site) -> None:
    """Adds the candidates that one rule finds on the site's pages."""
    for document in read(site):
        site.candidates += find(document)


def _sort_candidates(site: Site) -> None:
    """Puts the rules' candidates in the order of their pages, after those from metadata."""
    places = {document: place for place, document in enumerate(read(site))}
    site.candidates.sort(key=lambda found: -1 if found.method == "metadata" else places[found.document])


def _tag(site: Site, models: Models) -> None:
    """Replaces the rules' candidates with those of the tagger."""
    if documents := read(site):
        site.candidates = tagged_candidates(documents, site.candidates, models.blocks, models.tagger)


def _score(site: Site, models: Models) -> None:
    """Groups the candidates by value, scores them, and chooses those of the company that runs the site."""
    documents = read(site)
    site.options = decide(site.id, documents, site.candidates, models.values) if documents else []


def _classify(site: Site, models: Models) -> None:
    """Adds the industry and the organisation type to the scored values."""
    if (documents := read(site)) and site.options is not None:
        features = label_features(site.id, documents, site.options, models.topics)
        site.options += likeliest_labels(documents[0], features, models.categories)
