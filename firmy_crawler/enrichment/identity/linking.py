"""Finds the identity of each record of a run, and the links that the run proves or breaks.

A link is tested against the record each time it is used. One that does not hold takes no decision to that record, and
stays in the store for the runs in which it does hold.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import FirmyError
from ...extraction.candidates.names.comparing import core_words, form_letters
from ...messages import Message
from ...sources.lists.companies import LONGEST_CELL, ico_in, row_roles
from ...sources.places.ownership import is_someone_elses
from ...store.database import Store
from ...store.history import found_sites, redirected_sites, were_listed_apart
from ...store.identities import ICO_KEY, NAME_KEY, Identity, Reason, corrected_icos, load_identities, save_identity
from ...store.results import Stored
from ...store.runs import Run
from ...store.schema import ROW_PREFIX
from ...text import compact, squeeze
from ..comparison import read_row
from ..likeness import names_agree, place_of

# The keys by which a user's row is known from one list to the next, and whether two records are one company.


class RowKeys(NamedTuple):
    company_in: str | None  # from the row's own IČO column. A parent's IČO in another column is no key.
    names: tuple[str, ...]  # the most exact one first

    @property
    def all(self) -> list[str]:
        """The keys under which the row may have been linked."""
        return [ICO_KEY + self.company_in, *self.names] if self.company_in else list(self.names)

    @property
    def exact(self) -> list[str]:
        """The keys under which the row is linked now."""
        return [key for key in self.all if key not in self.names[1:]]


def row_keys(cells: Mapping[str, str]) -> RowKeys:
    row = read_row(cells)
    if not row.name or not compact(row.name):
        return RowKeys(row.company_in, ())
    town, form = compact(row.town or ""), form_letters(row.name)
    name = f"{NAME_KEY}{_plain(row.name)}:{town}"
    # No two companies have the same name, but two sole traders in one town may. Their streets tell them apart.
    street = [f"{name}:{compact(place_of(row.address).street or '')}"] if row.address and not form else []
    as_typed = f"{NAME_KEY}{compact(row.name)}:{town}"  # which stores of revision 0004 were keyed by
    return RowKeys(row.company_in, tuple(dict.fromkeys([*street, name, as_typed])))


class RowFilter:
    """Tells from a row's IČO and name alone, which is several times quicker than `row_keys`, if it may have a key."""

    def __init__(self, identities: Collection[Identity]) -> None:
        def linked(prefix: str, some: Iterable[Identity]) -> set[str]:
            return {key.split(":")[1] for one in some for key in one.links if key.startswith(prefix)}

        self._icos, self._names = linked(ICO_KEY, identities), linked(NAME_KEY, identities)
        self._names_without_ico = linked(NAME_KEY, (one for one in identities if not one.true_ico))

    def may_match(self, cells: Mapping[str, str]) -> bool:
        roles = row_roles(cells)
        icos = {ico_in(cells.get(header, "")) for header in roles.get("company_in", ())}
        if not self._icos.isdisjoint(icos):
            return True
        # A row with an unknown IČO can only be a company that has none yet.
        known = self._names_without_ico if any(icos) else self._names
        names = (squeeze(cells.get(header, "")[:LONGEST_CELL]) for header in roles.get("name", ()))
        return bool(known) and any(compact(name) in known or _plain(name) in known for name in names)


def _plain(name: str) -> str:
    """Returns the name in a form that ignores case, punctuation, titles and the spelling of the legal form."""
    return core_words(name) + form_letters(name)


def is_same_company(icos: tuple[str | None, str | None], names: tuple[str | None, str | None]) -> bool | None:
    """Compares two IČOs or, if one is missing, two legal names. Returns None if neither pair can tell."""
    if all(icos):
        return icos[0] == icos[1]
    return names_agree(names[0], names[1]) if names[0] and names[1] else None


@dataclass(frozen=True, slots=True)
class Signs:
    """All that tells which company a record is, before any correction."""

    site: str | None  # the id of its site or directory entry; None for a row that has neither
    aliases: tuple[str, ...] = ()
    company_in: str | None = None  # as the site states it, like the name
    company_name: str | None = None
    entry: str | None = None  # the directory entry that led to it, if there is only one
    rows: tuple[RowKeys, ...] = ()
    is_found: bool = False
    is_listed: bool = False  # the list names the site itself, and not only a domain that redirects to it

    @property
    def own_rows(self) -> tuple[RowKeys, ...]:
        """The rows that are about this company. A site that the rows of several companies lead to is nobody's."""
        if self.company_in and (named := tuple(row for row in self.rows if row.company_in == self.company_in)):
            return named
        icos = {row.company_in for row in self.rows} | {self.company_in}
        return self.rows if len(icos - {None}) < 2 and len({row.all[0] for row in self.rows}) < 2 else ()


def signs_of(stored: Stored) -> Signs:
    company, entries = stored.company, stored.company.listings
    rows = map(row_keys, stored.all_cells or filter(None, [stored.cells]))
    return Signs(
        None if company.id.startswith(ROW_PREFIX) else company.id,
        tuple(company.aliases),
        company.company_in,
        company.company_name,
        entries[0].id if len(entries) == 1 and not is_someone_elses(company, entries[0]) else None,
        tuple(dict.fromkeys(row for row in rows if row.all)),
        bool(company.found_by),
        stored.is_listed,
    )


def links_of(signs: Signs, ico: str | None) -> dict[str, Reason]:
    """Returns the links that the record proves. `ico` is the company's, after corrections."""
    found: dict[str, Reason] = {ICO_KEY + ico: "stated"} if ico else {}
    found |= {key: "row" for row in signs.own_rows for key in row.exact}
    if signs.entry:
        found[signs.entry] = "row"
    if len(signs.aliases) == 1 and not signs.is_listed:  # else the domains may be those of several companies
        found[signs.aliases[0]] = "redirect"
    if signs.site:
        found[signs.site] = "found" if signs.is_found else "row" if signs.is_listed or not signs.aliases else "redirect"
    return found


class Identities:
    """A store's identities, as they bear on one run."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store = store
        self._all = load_identities(store)
        self._by_key: defaultdict[str, list[Identity]] = defaultdict(list)
        for identity in self._all:
            for key in identity.links:
                self._by_key[key].append(identity)
        self._row_filter = RowFilter(self._all)
        self._matched: dict[str, list[Identity]] = {}
        self._learned: defaultdict[Identity, dict[str, Reason]] = defaultdict(dict)
        self.left_out: set[str] = set()  # sites with decisions that now show another company
        # The entries of the run's queue that led to another company's site, each with its explanation.
        self.detached = dict([*self._wrongly_found(run), *self._redirected_away(run)]) if self._all else {}

    def __bool__(self) -> bool:
        return bool(self._all)

    def of(self, stored: Stored) -> list[Identity]:
        """Returns the record's identity. It has two if its row and its site were each decided on before they met."""
        record_id = stored.company.id
        if record_id not in self._matched:
            if not self._may_be_known(stored):
                return []
            signs = signs_of(stored)
            self._matched[record_id] = found = self.matching(signs)
            for identity in found:
                self._learn(identity, signs)
        return self._matched[record_id]

    def matching(self, signs: Signs) -> list[Identity]:
        """The first of them is the one that new decisions go to."""
        found = self._on_site(signs)
        decision = found[0].decided("company_in") if found else None
        ico = decision.value if decision else signs.company_in
        for alias in signs.aliases:
            found += self._holding(alias, (one for one in self._linked(alias) if _follows(one, alias, signs)))
        by_rows = self._by_rows(signs, ico)
        if not signs.site and len(by_rows) > 1:
            # Of a company's several sites, none stands for the row unless the row itself was decided on.
            by_rows = [one for one in by_rows if one.is_decided_on_a_row] or [
                one for one in by_rows[-1:] if not self._has_separate_sites(by_rows)
            ]
        return list(dict.fromkeys([*found, *by_rows]))

    def save_links(self) -> None:
        """Stores the links that the records so far have proved, so that they outlast the run."""
        learned, self._learned = self._learned, defaultdict(dict)
        if learned:
            # A store that cannot be written is still exported. Its links are learned again at the next reading.
            with suppress(FirmyError), self._store.transaction() as connection:
                for identity, new_links in learned.items():
                    save_identity(self._store, connection, identity, new_links)

    def _linked(self, key: str | None) -> list[Identity]:
        return self._by_key.get(key or "", [])

    def _may_be_known(self, stored: Stored) -> bool:
        """A quick test that spares most records the reading of their rows."""
        company = stored.company
        keys = [company.id, *company.aliases, f"{ICO_KEY}{company.company_in}", *(one.id for one in company.listings)]
        if not self._by_key.keys().isdisjoint(keys):
            return True
        return any(map(self._row_filter.may_match, stored.all_cells or filter(None, [stored.cells])))

    def _on_site(self, signs: Signs) -> list[Identity]:
        site = signs.site or ""
        linked = self._linked(site)
        decided = [one for one in linked if one.links[site] == "decided" and not _has_new_owner(one, signs)]
        # Of a domain's successive owners, the latest has it, also in a week when the site cannot be read.
        holding = decided[-1:] + [
            one
            for one in linked
            if one.links[site] != "decided" and _agrees(one, signs) is not False and not self._is_apart(one, signs)
        ]
        return self._holding(site, holding)

    def _holding(self, site: str, identities: Iterable[Identity]) -> list[Identity]:
        holding = list(identities)
        if not holding and any(one.links[site] == "decided" and one.standing for one in self._linked(site)):
            self.left_out.add(site)
        return holding

    def _by_rows(self, signs: Signs, ico: str | None) -> list[Identity]:
        """Returns the identities that the record's rows, its directory entry or its IČO lead to."""
        found = [
            one for row in signs.own_rows for key in row.all for one in self._linked(key) if _fits_row(one, row, ico)
        ]
        found += [one for one in self._linked(signs.entry) if _fits_row(one, RowKeys(None, ()), ico)]
        # An IČO alone leads only to a company that has no site yet, since one company's shops differ in their contacts.
        found += [one for one in self._linked(f"{ICO_KEY}{ico}") if one.true_ico == ico and not one.sites]
        return [one for one in dict.fromkeys(found) if not signs.site or self._may_take_site(one, signs, ico)]

    def _may_take_site(self, identity: Identity, signs: Signs, ico: str | None) -> bool:
        """A company that has a site gets another through its row only as that site's proven successor."""
        if not identity.sites - {signs.site, signs.entry}:
            return True
        is_proven = is_same_company((identity.true_ico, ico), (identity.company_name, signs.company_name))
        return bool(is_proven or signs.is_found) and not self._is_apart(identity, signs)

    def _is_apart(self, identity: Identity, signs: Signs) -> bool:
        """Whether a run has had a record of this site beside a record of one of the company's other sites."""
        others = identity.sites - {signs.site, signs.entry, *signs.aliases}
        return bool(others) and were_listed_apart(self._store, signs.site or "", others)

    def _has_separate_sites(self, identities: list[Identity]) -> bool:
        others = {site for one in identities[:-1] for site in one.sites} - identities[-1].sites
        return any(were_listed_apart(self._store, site, others) for site in identities[-1].sites)

    def _learn(self, identity: Identity, signs: Signs) -> None:
        new_links = {
            key: reason
            for key, reason in links_of(signs, identity.true_ico or signs.company_in).items()
            if key not in identity.links and not (key in signs.aliases and self._linked(key))
        }
        known = identity.company_in or signs.company_in, identity.company_name or signs.company_name
        if new_links or known != (identity.company_in, identity.company_name):
            identity.company_in, identity.company_name = known
            identity.links |= new_links
            self._learned[identity] |= new_links
            for key in new_links:
                self._by_key[key].append(identity)

    def _wrongly_found(self, run: Run) -> Iterator[tuple[str, str]]:
        """Yields the searches whose proof fell when the user corrected the IČO of the site or of the row."""
        of_sites = corrected_icos(self._all)
        of_rows = {
            one.company_in: decision.value
            for one in self._all
            if (decision := one.decided("company_in")) and decision.record_id.startswith(ROW_PREFIX) and decision.value
        }
        for search, site, listed_ico, stated_ico in found_sites(self._store, run.id) if of_sites or of_rows else ():
            is_corrected = site in of_sites or (stated_ico and listed_ico in of_rows)
            if listed_ico and is_corrected and of_sites.get(site, stated_ico) != of_rows.get(listed_ico, listed_ico):
                yield search, Message("record.found_but_corrected", site=site)

    def _redirected_away(self, run: Run) -> Iterator[tuple[str, str]]:
        """Yields the decided sites that redirect to another listed company, whose record they must not share."""
        for site, target, ico, name in redirected_sites(self._store, run.id):
            signs = Signs(target, (site,), ico, name)
            owners = [one for one in self._linked(site) if one.standing]
            if owners and not any(_owns(one, signs) for one in owners):
                yield site, Message("record.redirects_to_other_company", target=target)


def _agrees(identity: Identity, signs: Signs) -> bool | None:
    if signs.company_in and signs.company_in == identity.company_in != identity.true_ico:
        return None  # the site repeats the IČO that the user has corrected, which proves nothing either way
    name = identity.decided("company_name")
    icos = identity.true_ico, signs.company_in
    as_stated = is_same_company(icos, (identity.company_name, signs.company_name))
    return as_stated or (name and is_same_company(icos, (name.value, signs.company_name))) or as_stated


def _owns(identity: Identity, signs: Signs) -> bool:
    """Whether the site is proven to be the company's, or is linked to it and not proven to be another's."""
    reason, agrees = identity.links.get(signs.site or ""), _agrees(identity, signs)
    return reason == "decided" or (bool(reason) if agrees is None else agrees)


def _follows(identity: Identity, alias: str, signs: Signs) -> bool:
    """Whether the company has moved along a redirect. Where nothing tells, its own site is taken to have moved."""
    agrees = _agrees(identity, signs)
    return bool(identity.standing and identity.links[alias] != "redirect") if agrees is None else agrees


def _has_new_owner(identity: Identity, signs: Signs) -> bool:
    """A new IČO alone, or a new name alone, is news about the same company. Both at once mean another."""
    names = identity.company_name, signs.company_name
    has_new_ico = identity.company_in and signs.company_in and _agrees(identity, signs) is False
    return bool(has_new_ico) and is_same_company((None, None), names) is False


def _fits_row(identity: Identity, row: RowKeys, site_ico: str | None) -> bool:
    ico, decision = identity.true_ico, identity.decided("company_in")
    if ico and site_ico and ico != site_ico:
        return False
    if row.company_in in (None, ico):
        return True
    if decision:  # a row whose own IČO the user has corrected is still the same row
        return decision.record_id.startswith(ROW_PREFIX) and row.company_in == identity.company_in
    return ico is None
