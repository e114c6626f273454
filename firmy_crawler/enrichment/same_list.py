"""Tells which runs are crawls of the same list, whatever its file was called each week.

A list is a run's input, and a lead is one entry of it. The user may give a list a name, which its runs then carry. A
rereading is a run that extracts again from the pages that an earlier crawl kept.
"""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from functools import cache, lru_cache
from math import ceil

from ..sources.lists.companies import ico_in
from ..store.database import Store
from ..store.history import known_sites, sample_of_leads, users_rows
from ..store.leads import count_leads
from ..store.runs import Run, list_runs, shard_states
from ..store.schema import now
from ..text import compact
from .comparison import cells_with_role

SAMPLE = 400  # leads of the shorter list, from which the number of shared companies is estimated
SHARE_OF_LONGER = 0.6  # of the longer list's companies, which the other must have too to be the same list
SHARE_OF_SHORTER = 0.5  # the same for two runs of one command, whose list may have grown or shrunk a lot


class ListedCompanies:
    """The companies that the user's rows in a run name."""

    def __init__(self, store: Store, run_id: int) -> None:
        """Reads the IČO, name and town of every row of the run's list."""
        self._icos: set[str] = set()
        self._by_name: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for ico, name, town in map(_ico_name_and_town, users_rows(store, run_id)):
            self._icos.add(ico)
            self._by_name[name].append((ico, town))

    def __contains__(self, cells: Mapping[str, str]) -> bool:
        """Returns whether the run has a row with this row's IČO, or with its name and no conflicting IČO or town."""
        ico, name, town = _ico_name_and_town(cells)
        if ico and ico in self._icos:
            return True
        towns = {its_town for its_ico, its_town in self._by_name.get(name, ()) if name and not (ico and its_ico)}
        return bool(towns & {town, ""} if town else towns)


def _ico_name_and_town(cells: Mapping[str, str]) -> tuple[str, str, str]:
    """Returns the row's IČO, and its name and town without case and punctuation. A missing value is an empty text."""
    ico, name, town = ("".join(cells_with_role(cells, role)[:1]) for role in ("company_in", "name", "town"))
    return (ico and ico_in(ico)) or "", compact(name), compact(town)


class ListMatcher:
    """Compares the lists of runs, and caches what it has read of them."""

    def __init__(self, store: Store) -> None:
        """Sets up caches for each run's companies and number of leads."""
        self._store = store
        self._companies = lru_cache(maxsize=4)(lambda run_id: ListedCompanies(store, run_id))
        self._size = cache(lambda run_id: count_leads(store, run_id))

    def are_same(self, one: Run, other: Run) -> bool:
        """Returns whether two runs are crawls of the same list.

        If both runs have a list name, the names decide. Otherwise the runs must query a directory or register with the
        same arguments, or have most of their companies in common.
        """
        if one.list_name and other.list_name:
            return one.list_name.casefold() == other.list_name.casefold()
        if one.spider != other.spider:
            return False
        is_same_command = one.arguments | {"list": ""} == other.arguments | {"list": ""}
        if is_same_command and one.spider != "sites":
            return True
        shorter, longer = sorted((one.id, other.id), key=self._size)
        needed = SHARE_OF_SHORTER * self._size(shorter) if is_same_command else SHARE_OF_LONGER * self._size(longer)
        if not self._size(shorter):
            return is_same_command
        return needed <= self._size(shorter) and self._has_share(shorter, longer, needed / self._size(shorter))

    def _has_share(self, run_id: int, other_id: int, share: float) -> bool:
        """Returns whether at least `share` of the companies of run `run_id` are in run `other_id` too.

        It tests a sample, and matches each company by its site or else by its row.
        """
        sample = sample_of_leads(self._store, run_id, ceil(self._size(run_id) / SAMPLE))
        known = known_sites(self._store, other_id, {site for sites, _ in sample for site in sites})
        missing = [cells for sites, cells in sample if known.isdisjoint(sites)]
        allowed = (1 - share) * len(sample) + 1e-9  # so that rounding does not refuse an exact share
        if len(missing) > allowed:
            missing = [cells for cells in missing if not cells or cells not in self._companies(other_id)]
        return len(missing) <= allowed


def previous_run(store: Store, run: Run, *, crawls_only: bool = False) -> Run | None:
    """Returns the last finished run of the same list before this one, or None.

    If the run has a list name, runs of that name are preferred to unnamed ones. `crawls_only` skips rereadings.
    """
    earlier = [other for other in reversed(list_runs(store)) if other.finished_at and other.crawl < run.crawl]
    if run.list_name:
        earlier.sort(key=lambda other: not other.list_name)
    lists = ListMatcher(store)
    eligible = (other for other in earlier if not (crawls_only and other.reread_of))
    return next((other for other in eligible if lists.are_same(run, other)), None)


def old_runs(store: Store, keep: int, older_than: timedelta) -> list[Run]:
    """Returns the runs that `firmy prune` may delete, oldest first.

    Such a run is not running, has been idle for `older_than`, and is followed by at least `keep` finished crawls of its
    list. A crawl and its rereadings count as one. For a run with a list name, only later runs with that name count.
    """
    lists, old = ListMatcher(store), []
    histories: list[list[Run]] = []  # each list's finished runs, the newest first
    for run in reversed(list_runs(store)):
        candidates = (later for later in histories if later[0].list_name or not run.list_name)
        # A list changes over the months, so an unnamed run is compared with the list's run that is nearest in time.
        later = next((one for one in candidates if lists.are_same(run, one[0 if run.list_name else -1])), [])
        is_superseded = len({one.crawl for one in later} - {run.crawl}) >= keep and now() - run.active_at >= older_than
        if is_superseded and not any(state.alive for state in shard_states(store, run.id)):
            old.append(run)
        if run.finished_at:
            if not later:
                histories.append(later)
            later.append(run)
    return old[::-1]
