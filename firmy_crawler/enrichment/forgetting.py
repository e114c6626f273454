"""Works out all that belongs to a company which is to be forgotten, from its site, its IČO or one of its rows.

A scope is all that is to be erased of one company. A lead is one entry of a run's input: a row of the user's list or a
directory entry. A key is an IČO or a name with its town, by which a row is recognised. An identity is a company that
the user has made decisions about, with the sites and keys that are linked to it.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..errors import FirmyError
from ..items import Lead
from ..messages import Message
from ..store.database import Store
from ..store.decisions import corrected_icos, load_identities
from ..store.erasing import Scope, sites_scope, sites_stating, stated_icos, stored_leads
from ..store.runs import get_run
from ..store.schema import ICO_KEY, NAME_KEY, ROW_PREFIX, SEARCH_PREFIX
from .identities import RowKeys, row_keys

_ICO_DIGITS = 8
_ICO = re.compile(r"(?:i[cč]o?:? ?|cz)?([0-9][0-9 ]{4,10}[0-9])", re.IGNORECASE)


class _Lead(NamedTuple):
    """One stored lead of any run, with the keys of its row or entry."""

    place: tuple[int, int]  # its run and position
    site_id: str | None  # of its site, or of the search for its site
    record_id: str | None
    entry: str | None  # the id of its directory entry
    keys: RowKeys


def scopes_of(store: Store, typed: Iterable[str]) -> list[Scope]:
    """Returns what to erase for each domain, URL, IČO or record's id that the user has `typed`, as one scope each."""
    finder = _ScopeFinder(store)
    return [finder.scope(text.strip()) for text in typed]


def lead_key(lead: Lead) -> str | None:
    """Returns the key by which a new lead is recognised as a forgotten company's: its IČO, or else its name."""
    return (row_keys(lead.row) if lead.row else RowKeys(lead.listing.company_in if lead.listing else None)).best


class _ScopeFinder:
    """Holds the keys of every stored row and all identities, in which it looks up what belongs to a company."""

    def __init__(self, store: Store) -> None:
        """Loads the store's identities, and the keys of every lead of every run."""
        # The keys are cached, since a weekly list has the same rows in every run.
        keys_of = lru_cache(100_000)(lambda cells: row_keys(dict(cells)))
        self._store = store
        self._identities = load_identities(store)
        self._corrected = corrected_icos(self._identities)
        self._leads = [
            _Lead((run_id, position), site, record, entry, keys_of(tuple(cells.items())) if cells else RowKeys(ico))
            for run_id, position, site, record, entry, ico, cells in stored_leads(store)
        ]

    def scope(self, text: str) -> Scope:
        """Returns all that is to be erased for one domain, URL, IČO, name key or row id."""
        if text.startswith(ROW_PREFIX):
            key = self._key_of_row(text)
        elif text.startswith(NAME_KEY):
            key = text
        elif (number := _ICO.fullmatch(text)) and len(ico := number[1].replace(" ", "")) <= _ICO_DIGITS:
            key = ICO_KEY + ico.zfill(_ICO_DIGITS)
        else:
            return self._with_linked(sites_scope(self._store, [text]))
        scope = sites_scope(self._store, self._sites_with(key))
        scope.company, scope.keys = key, {key}
        scope.sold = sites_stating(self._store, key.removeprefix(ICO_KEY)) - scope.sites - self._corrected.keys()
        return self._with_linked(scope)

    def _key_of_row(self, record_id: str) -> str:
        """Returns the IČO key, or else the name key, of the latest run's row with an id such as `row/3`.

        Raises FirmyError if there is no such row, or if it has neither an IČO nor a name.
        """
        run_id = get_run(self._store).id
        for (run, position), *_, keys in self._leads:
            if run == run_id and f"{ROW_PREFIX}{position}" == record_id and keys.best:
                return keys.best
        raise FirmyError(Message("store.nothing_known", record=record_id))

    def _sites_with(self, key: str) -> set[str]:
        """Returns the ids of the sites of the company with a key such as `ico:27000001` or `name:alfa:brno`.

        These are the sites that have the company's IČO now, and the sites without any IČO that are linked to its
        identity or that only its rows lead to. For a name key, the sites that only its rows lead to count whatever
        their IČO.
        """
        ico = key.removeprefix(ICO_KEY)
        linked = {site for identity in self._identities if identity.true_ico == ico for site in identity.sites}
        listed = {lead.record_id for lead in self._leads if lead.record_id and lead.keys.best == key}
        shared = {lead.record_id for lead in self._leads if lead.record_id in listed and lead.keys.best != key}
        icos = self._icos(sites_stating(self._store, ico) | linked | listed)
        unopposed = {site for site in linked | (listed - shared) if site not in icos or key.startswith(NAME_KEY)}
        return unopposed | {site for site in icos if icos[site] == ico}

    def _icos(self, sites: set[str]) -> Mapping[str, str | None]:
        """Returns the IČO of each site that has one: the corrected one, or else the one that it stated last."""
        corrected = {site: self._corrected[site] for site in sites & self._corrected.keys()}
        return {**stated_icos(self._store, sites), **corrected}

    def _with_linked(self, scope: Scope) -> Scope:
        """Extends the scope in place with the company's other sites, its keys, rows and identities, and returns it."""
        identities = [
            identity
            for identity in self._identities
            if any(identity.links[site] != "redirect" for site in identity.sites & scope.sites)
        ]
        icos = set(self._icos(scope.sites).values())
        linked = {site for identity in identities for site in identity.sites} - scope.sites - scope.spared
        linked -= {lead.entry for lead in self._leads}
        scope.redirects |= linked - {site for site, ico in self._icos(linked).items() if icos and ico not in icos}
        scope.keys |= {ICO_KEY + ico for ico in icos if ico}
        self._add_leads(scope, icos)
        for identity in self._identities:
            own_icos = {ICO_KEY + ico for ico in (identity.company_in, identity.true_ico) if ico}
            # A namesake with another IČO is another company.
            is_of_its_rows = not identity.sites and scope.keys & (own_icos or set(identity.links))
            is_of_its_entries = identity.sites and identity.sites <= scope.entries
            if identity in identities or is_of_its_rows or is_of_its_entries:
                scope.identities.add(identity.id)
        return scope

    def _add_leads(self, scope: Scope, icos: set[str | None]) -> None:
        """Adds to the scope the company's leads from all runs, with their keys, directory entries and website searches.

        It first collects the keys of the leads that led to the scope's sites, skipping leads whose IČO conflicts with
        `icos`, the IČOs of those sites. It then adds the leads that have one of the collected keys.
        """
        sites = scope.sites
        for lead in self._leads:
            if sites & {lead.record_id, lead.site_id, lead.entry} and (
                not icos or lead.keys.company_in in (None, *icos)
            ):
                _add_keys(scope, lead)
        for lead in self._leads:
            is_search = (lead.site_id or "").startswith(SEARCH_PREFIX)
            # A company that is forgotten by one site keeps the rows that name its other sites.
            has_other_site = lead.site_id and not is_search and scope.company != lead.keys.best
            if lead.keys.best in scope.keys and not has_other_site:
                _add_keys(scope, lead)
                scope.leads.add(lead.place)
                if is_search and lead.record_id and lead.record_id not in sites:
                    scope.spared.add(lead.record_id)


def _add_keys(scope: Scope, lead: _Lead) -> None:
    """Adds a lead's keys, its directory entry and the search for its website to the scope."""
    scope.keys.update(lead.keys.exact)
    if lead.entry:
        scope.entries.add(lead.entry)
    if lead.site_id and lead.site_id.startswith(SEARCH_PREFIX):
        scope.searches.add(lead.site_id)
