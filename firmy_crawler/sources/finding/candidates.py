"""Where a wanted company's site may be: among the store's records, among the open places, or at a guessed domain."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from ...domains import is_marketplace, is_social, site_id, web_url
from ...extraction.candidates.names.comparing import core_words
from ...items import Wanted
from ...store.database import Store
from ...store.forgetting import page_id
from ...store.queue.searches import last_address, operators, searches
from ...store.queue.sites import QueuedSite
from ...store.runs import Run
from ..places.lookup import candidate_websites
from .guesses import guess_domains

MAX_DOMAINS = 10
MOST_OF_A_KIND = 3  # from each source: a common name must leave room for the guesses
BEST_GUESSES = 6


class Candidates:
    """Reads the store and the places once, and keeps only what concerns this run's searches."""

    def __init__(self, store: Store, run: Run, forgotten: Container[str]) -> None:
        self._store = store
        self._forgotten = forgotten
        icos: set[str | None] = set()
        holders: dict[str, str | None] = {}  # of each name, the first IČO that the list gives it
        self._shared_names: set[str] = set()
        for _, wanted in searches(store, run, waiting=False):
            icos.add(wanted.company_in)
            for name in _keys(wanted):
                holders[name] = holders.get(name) or wanted.company_in
                if wanted.company_in not in (None, holders[name]):
                    self._shared_names.add(name)
        self._by_ico: defaultdict[str, dict[str, str]] = defaultdict(dict)  # each site with its operator's name
        self._by_name: defaultdict[str, set[tuple[str, str | None]]] = defaultdict(set)
        for record_id, ico, printed in operators(store):
            if ico and ico in icos:
                self._by_ico[ico][record_id] = core_words(printed or "")
            if printed and (name := core_words(printed)) in holders:
                self._by_name[name].add((record_id, ico))
        waiting = searches(store, run, waiting=True)
        self._in_places = candidate_websites([sign for _, wanted in waiting for sign in _signs(wanted)])

    def with_namesakes(self, wanted: Wanted) -> Wanted:
        return replace(wanted, has_namesake=not self._shared_names.isdisjoint(_keys(wanted)))

    def of(self, wanted: Wanted) -> list[QueuedSite]:
        """The likeliest first."""
        guesses = guess_domains(wanted.names, wanted.town)
        rank = {domain: place for place, domain in enumerate(guesses)}

        def stored(ids: set[str]) -> list[tuple[str, bool]]:
            # Of a company's several sites, the one named after it is its main one.
            best = sorted(ids, key=lambda id_: (rank.get(id_, len(rank)), len(id_), id_))[:MOST_OF_A_KIND]
            return list(filter(None, (last_address(self._store, id_) for id_ in best)))

        named = (entry for name in _keys(wanted) for entry in self._by_name.get(name, ()))
        in_places = [url for sign in _signs(wanted) for url in self._in_places.get(sign, ())]
        same_ico = self._by_ico.get(wanted.company_in or "", {})
        # Under another name, it is the company renamed, or a client's site that credits it. Its own domain goes first.
        renamed = {id_ for id_, name in same_ico.items() if name and wanted.names and name not in _keys(wanted)}
        addresses = [
            *stored(same_ico.keys() - renamed),
            *stored({id_ for id_, ico in named if not (ico and wanted.company_in)}),
            *((url, False) for url in in_places[:MOST_OF_A_KIND]),
            *((domain, False) for domain in guesses[:BEST_GUESSES]),
            *stored(renamed),
            *((domain, False) for domain in guesses[BEST_GUESSES : 2 * MAX_DOMAINS]),
        ]
        found: dict[str, QueuedSite] = {}
        for address, is_local in addresses:
            url, site = web_url(address), site_id(address)
            is_forgotten = site in self._forgotten or page_id(address) in self._forgotten
            if url and site and not (is_forgotten or is_social(url) or is_marketplace(url)):
                found.setdefault(site, QueuedSite(site, url, is_local))
        return list(found.values())[:MAX_DOMAINS]


def _keys(wanted: Wanted) -> set[str]:
    return set(filter(None, map(core_words, wanted.names)))


def _signs(wanted: Wanted) -> list[tuple[str, str | None]]:
    return [(name, wanted.town) for name in wanted.names]
