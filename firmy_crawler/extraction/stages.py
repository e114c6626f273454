"""The stages that turn a site's pages into its record. Pipelines, the command line and the Python API all run these.

A stage is a function that takes a `Site` and works on it in place. A candidate is one mention of a possible value of
the record, and a rule is a module that finds one kind of value. `models` is a folder of trained models, or None for
those that come with the package.

Most stages are written as generators that pause after each step. A batch then takes all its sites through one step
before the next, which is faster, since the step's code stays in the CPU's caches and branch predictor.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import cast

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
from .scoring.decision import choose_operator, choose_values
from .scoring.detail_features import describe_details
from .scoring.features import SiteLayout
from .scoring.options import options_of

METHODS = ("metadata", "regex", "ml", "all")
Steps = Iterator[None]  # each `next` runs one step
Stage = Callable[[Site], Steps]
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
    _run(site, [_metadata_steps])


def add_rules(site: Site) -> None:
    """Sets each page's type, adds the candidates that the rules find, and decides the site's country."""
    _run(site, [_rule_steps])


def apply_models(site: Site, models: Path | None = None) -> None:
    """Scores the candidates, and names the industry and the organisation type."""
    _run(site, [partial(stage, models=load_models(models)) for stage in (_scoring_steps, _classifying_steps)])


def aggregate(site: Site) -> Company:
    """Builds, stores and returns the site's record, from its candidates, which are scored first if they are not yet.

    The record also gets the profile fields, such as the description, the country, and answers to the user's questions.
    """
    _run(site, [_record_steps])
    return cast(Company, site.company)


def stages_of(method: str, models: Path | None) -> list[Stage]:
    """Returns all stages in their order. The last sets `site.company`. Raises unless `method` is one of `METHODS`."""
    if method not in METHODS:
        raise FirmyError(f"Unknown method {method!r}. Use one of: {', '.join(METHODS)}.")
    tag, score, classify = (
        partial(stage, models=load_models(models)) for stage in (_tagging_steps, _scoring_steps, _classifying_steps)
    )
    by_method: dict[str, list[Stage]] = {
        "metadata": [_metadata_steps, score],
        "regex": [_rule_steps, score],
        "ml": [_rule_steps, tag, score, classify],
        "all": [_metadata_steps, _rule_steps, score, classify],
    }
    return [_reading_steps, *by_method[method], _record_steps]


def extract_site(site: Site, method: str = "all", models: Path | None = None) -> Company:
    """Runs all stages on one site, and returns its record."""
    _run(site, stages_of(method, models))
    return cast(Company, site.company)


def _run(site: Site, stages: list[Stage]) -> None:
    """Takes one site through all the steps of the stages, without pausing."""
    for stage in stages:
        for _ in stage(site):
            pass


def _reading_steps(site: Site) -> Steps:
    """Parses the pages' HTML, and then extracts their text."""
    for page in site.pages if site.status in _READABLE_STATUSES else ():
        page.document = page.document or open_page(page.url, page.content)
    yield
    read(site)
    yield


def _metadata_steps(site: Site) -> Steps:
    """Adds the candidates from the pages' JSON-LD, microdata, RDFa and microformats, in one step."""
    seen: set[str] = set()
    for document in read(site):
        site.candidates += find_in_metadata(document, seen)
    yield


def _rule_steps(site: Site) -> Steps:
    """Sets each page's type, adds the candidates of each rule in a step of its own, and decides the country."""
    set_page_types(read(site))
    if site.status in _READABLE_STATUSES:  # the first mention of a value weighs more, so the pages' order matters
        site.pages[1:] = sorted(site.pages[1:], key=lambda page: (PAGE_TYPES.index(read_page(page).kind), page.url))
    documents = read(site)
    yield
    for find in _rules():
        for document in documents:
            site.candidates += find(document)
        yield
    places = {document: place for place, document in enumerate(documents)}
    site.candidates.sort(key=lambda found: -1 if found.method == "metadata" else places[found.document])
    set_country(site, documents)
    yield


@cache
def _rules() -> list[Callable[[Document], Iterable[Candidate]]]:
    """Returns the function `find` of each module in the `candidates` package that has one."""
    found = pkgutil.walk_packages(candidates.__path__, f"{candidates.__name__}.")
    modules = [import_module(module.name) for module in found]
    return [module.find for module in modules if hasattr(module, "find")]


def _tagging_steps(site: Site, models: Models) -> Steps:
    """Replaces the names and addresses that the rules found with those that the trained tagger finds."""
    if documents := read(site):
        site.candidates = tagged_candidates(documents, site.candidates, models.blocks, models.tagger)
        yield


def _scoring_steps(site: Site, models: Models) -> Steps:
    """Groups the candidates by value, scores them, and chooses those of the company that runs the site."""
    if not (documents := read(site)):
        site.options = []
        return
    options = options_of(documents, site.candidates)
    yield
    layout = SiteLayout(site.id, documents, options)
    yield
    operator = choose_operator(layout, models.values)
    yield
    details = describe_details(layout, operator)
    yield
    site.options = choose_values(layout, operator, details, models.values)
    yield


def _classifying_steps(site: Site, models: Models) -> Steps:
    """Adds the industry and the organisation type to the scored values."""
    if (documents := read(site)) and site.options is not None:
        features = label_features(site.id, documents, site.options, models.topics)
        yield
        site.options += likeliest_labels(documents[0], features, models.categories)
        yield


def _record_steps(site: Site) -> Steps:
    """Builds the site's record from its scored values, and stores it in `site.company`."""
    documents = read(site)
    if site.country is None:  # the rules did not run, or found no sign
        set_country(site, documents)
    if site.options is None:
        yield from _scoring_steps(site, load_models())
    company = site.company = build_company(site, site.options or [])
    yield
    add_profile(company, documents)
    yield
    note_unread(company, documents)
    add_country(company, site.country)
    if company.description and is_garbled(company.description, documents[0].text):
        company.description = None
        del company.evidence["description"]
    answer_questions(site, company, documents)
    release_cards(site.options or [])
