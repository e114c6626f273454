"""Decides which rows of the user's list need a search for their website, and proposes the sites to try.

The sites come from earlier runs in the store, the row's e-mail domains, Overture's places and guessed domains. A
`Wanted` is the company whose website one search looks for.
"""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from ...domains import is_marketplace, is_social, site_id, web_url
from ...extraction.candidates.names.legal import core_words, form_letters
from ...items import Lead, Wanted
from ...messages import Message, joined
from ...store.database import Store
from ...store.decisions import corrected_icos, load_identities
from ...store.forgetting import page_id
from ...store.history import last_address, operators
from ...store.queue import QueuedSite, searches
from ...store.runs import Run
from ..lists.companies import company_mail_domains, row_company
from ..places.lookup import candidate_websites
from .guesses import guess_domains

MAX_DOMAINS = 10
MAX_PER_SOURCE = 3  # so that a common name leaves room for the guesses
BEST_GUESSES = 6  # this many guesses go before the stored sites that have the IČO under another name
MAX_NAMES = 3  # of one row
# How many forms of a guessed domain (https or http, with or without www) are tried, by the guess's rank.
# Behind a proxy, each form of a dead domain costs a request.
SPELLINGS = (4, 2, 2, 2, 2)

MAX_NAME_LENGTH = 200
UNPROVABLE = Message("record.unprovable")

Proposal = tuple[str, str, bool]  # the source ("known", "place" or "guess"), an address, and whether it may be private

_NOTE = re.compile(r" [(\[]| [-–/] ")


class Candidate(NamedTuple):
    """A site that may be a wanted company's."""

    site: QueuedSite
    spellings: int | None  # for a guessed domain, how many forms of its address to try
    is_screened: bool  # whether to leave it as soon as its first pages show no sign of the company


class Candidates:
    """Proposes sites for a run's searches."""

    def __init__(self, store: Store, run: Run, forgotten: Container[str]) -> None:
        """Reads the store and the places once, and keeps the sites that may belong to the run's wanted companies.

        `forgotten` has the ids of the sites and pages that the user has had erased, which are never proposed.
        """
        self._store = store
        self._forgotten = forgotten
        self._corrected_icos = corrected_icos(load_identities(store))
        icos: set[str | None] = set()
        ico_by_name: dict[str, str | None] = {}  # the first IČO that the list gives for each name
        self._shared_names: set[str] = set()
        for _, wanted in searches(store, run, waiting=False):
            icos.add(wanted.company_in)
            for name in _name_keys(wanted):
                ico_by_name[name] = ico_by_name.get(name) or wanted.company_in
                if wanted.company_in not in (None, ico_by_name[name]):
                    self._shared_names.add(name)
        self._by_ico: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by IČO, the operator's name by site
        self._by_name: defaultdict[str, set[tuple[str, str | None]]] = defaultdict(set)
        for record_id, ico, printed in operators(store):
            if ico and ico in icos:
                self._by_ico[ico][record_id] = core_words(printed or "")
            if printed and (name := core_words(printed)) in ico_by_name:
                self._by_name[name].add((record_id, ico))
        self._in_places = candidate_websites(wanted for _, wanted in searches(store, run, waiting=True))

    def with_namesakes(self, wanted: Wanted) -> Wanted:
        """Returns the company with `has_namesake` set if the list gives its name to several IČOs."""
        return replace(wanted, has_namesake=not self._shared_names.isdisjoint(_name_keys(wanted)))

    def of(self, wanted: Wanted) -> list[Candidate]:
        """Returns the sites that may be the wanted company's, the likeliest first."""
        guesses = guess_domains(wanted.names, wanted.town)
        rank = {domain: place for place, domain in enumerate(guesses)}

        def stored(ids: set[str]) -> list[Proposal]:
            """Returns the proposals of the best few stored sites with these ids."""
            # A site whose domain matches a guess from the company's name is likely its main site, and goes first.
            best = sorted(ids, key=lambda id_: (rank.get(id_, len(rank)), len(id_), id_))[:MAX_PER_SOURCE]
            return [("known", *address) for id_ in best if (address := last_address(self._store, id_))]

        named = (entry for name in _name_keys(wanted) for entry in self._by_name.get(name, ()))
        same_ico = self._by_ico.get(wanted.company_in or "", {})
        # A site with the same IČO but another name may be a client's site that credits the company, so it goes late.
        renamed = {id_ for id_, name in same_ico.items() if name and wanted.names and name not in _name_keys(wanted)}
        known = same_ico.keys() - renamed | {id_ for id_, ico in named if not (ico and wanted.company_in)}
        untried: list[Proposal] = [] if wanted.missed_on else [("guess", guess, False) for guess in guesses]
        mail_domains = () if wanted.missed_on else wanted.mail_domains[:MAX_PER_SOURCE]
        proposals = [
            *stored(known & rank.keys()),
            *(("known", domain, False) for domain in mail_domains),
            *untried[:1],  # a stored site with another domain may be a customer's, so the best guess goes before it
            *stored(known - rank.keys()),
            *(("place", url, False) for url in self._in_places.get(replace(wanted, has_namesake=False), ())),
            *untried[1:BEST_GUESSES],
            *stored(renamed),
            *untried[BEST_GUESSES : 2 * MAX_DOMAINS],
        ]
        found: dict[str, Candidate] = {}
        spellings = iter(SPELLINGS)
        for source, address, is_local in proposals:
            url, site = web_url(address), site_id(address)
            is_forgotten = site in self._forgotten or page_id(address) in self._forgotten
            # If the user gave the site another IČO, the site is skipped, or the IČO on its pages would match again.
            is_disproved = wanted.company_in not in (None, self._corrected_icos.get(site or "", wanted.company_in))
            is_ruled_out = is_forgotten or is_disproved or site in found
            if url and site and not (is_ruled_out or is_social(url) or is_marketplace(url)):
                limit = next(spellings, 1) if source == "guess" else None
                found[site] = Candidate(QueuedSite(site, url, is_local), limit, is_screened=source != "known")
        return list(found.values())[:MAX_DOMAINS]


def with_search(lead: Lead) -> Lead:
    """Returns the lead with `wanted` set if its row has no website, but enough facts to recognise the right one.

    That takes an IČO, or a name with a place, a phone or an e-mail domain. A name alone is noted in `problem`.
    """
    if lead.website or not lead.row:
        return lead
    row = row_company(lead.row)
    if not row.company_in and not row.name:
        return lead
    domains = company_mail_domains(lead.row)
    if not (row.company_in or row.town or row.postcode or row.address or row.phones or domains):
        return replace(lead, problem=joined([lead.problem or Message("list.no_website"), UNPROVABLE]))
    names = tuple(
        _name_without_note(lead.row[header].strip()[:MAX_NAME_LENGTH])
        for header in row.columns.get("name", ())[:MAX_NAMES]
    )
    wanted = Wanted(names, row.company_in, row.town, row.postcode, row.address, tuple(row.phones), mail_domains=domains)
    return replace(lead, wanted=wanted)


def _name_keys(wanted: Wanted) -> set[str]:
    """Returns the company's names without their legal forms and punctuation."""
    return set(filter(None, map(core_words, wanted.names)))


def _name_without_note(name: str) -> str:
    """Returns the name without a note after its legal form: `Alfa s.r.o.` for `Alfa s.r.o. (neplatič)`.

    A bracket or a dash before the legal form is part of the name, and stays.
    """
    heads = (name[: note.start()] for note in _NOTE.finditer(name))
    return next(filter(form_letters, heads), name)
