"""Matches each record of a run with the companies that the user has corrected, so that corrections carry over.

A decision is the user's correction or confirmation of a field. An identity is a company that the user has made
decisions about. Its links are the keys by which it is recognised in other runs: its sites, its IČO and its names. A
link is checked against the record each time it is used. If the check fails, the decisions are not applied to that
record, but the link stays stored for other runs.

A row is a line of the user's input list. An alias is a domain that redirects to the record's site. `Clues` are the
facts of a record that identities are matched by.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from ..errors import FirmyError
from ..extraction.candidates.names.legal import form_letters
from ..messages import Message
from ..sources.lists.companies import ico_in
from ..sources.places.ownership import has_another_owner
from ..store.database import Store
from ..store.decisions import Identity, Reason, corrected_icos, load_identities, save_identity
from ..store.history import found_sites, have_separate_records, redirected_sites
from ..store.results import Stored
from ..store.runs import Run
from ..store.schema import ICO_KEY, NAME_KEY, ROW_PREFIX
from ..text import compact, squeeze
from .comparison import cells_with_role, name_key, names_agree, place_of, read_row


class RowKeys(NamedTuple):
    """The keys by which a user's row is recognised from one list to the next."""

    company_in: str | None  # from the row's own IČO column. A parent's IČO in another column is no key.
    names: tuple[str, ...] = ()  # the most exact one first

    @property
    def all(self) -> list[str]:
        """All the keys to look the row up by: its IČO and each of its name keys, the most exact first."""
        return [ICO_KEY + self.company_in, *self.names] if self.company_in else list(self.names)

    @property
    def best(self) -> str | None:
        """The row's most exact key, or None if it has none."""
        return next(iter(self.all), None)

    @property
    def exact(self) -> list[str]:
        """The keys to store as new links: the IČO, and only the most exact name key."""
        return [key for key in self.all if key not in self.names[1:]]


def row_keys(cells: Mapping[str, str]) -> RowKeys:
    """Returns the row's IČO and its keys made of name, town and, for a sole trader, street."""
    row = read_row(cells)
    if not row.name or not compact(row.name):
        return RowKeys(row.company_in)
    town, form = compact(row.town or ""), form_letters(row.name)
    name = f"{NAME_KEY}{''.join(name_key(row.name))}:{town}"
    # No two companies have the same name, but two sole traders in one town may. Their streets tell them apart.
    street = [f"{name}:{compact(place_of(row.address).street or '')}"] if row.address and not form else []
    as_typed = f"{NAME_KEY}{compact(row.name)}:{town}"  # the form of the keys in stores of an earlier release
    return RowKeys(row.company_in, tuple(dict.fromkeys([*street, name, as_typed])))


@dataclass(frozen=True, slots=True)
class Clues:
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
        """Those of the user's rows for this site that are about the record's company.

        These are the rows with the record's IČO. If there are none, all the rows count, unless they name several
        companies.
        """
        if self.company_in and (named := tuple(row for row in self.rows if row.company_in == self.company_in)):
            return named
        icos = {row.company_in for row in self.rows} | {self.company_in}
        return self.rows if len(icos - {None}) < 2 and len({row.best for row in self.rows}) < 2 else ()


def clues_of(stored: Stored) -> Clues:
    """Collects what identifies a stored record: its site, IČO, name, directory entry and rows."""
    company, entries = stored.company, stored.company.listings
    rows = map(row_keys, stored.all_cells or filter(None, [stored.cells]))
    return Clues(
        None if company.id.startswith(ROW_PREFIX) else company.id,
        tuple(company.aliases),
        company.company_in,
        company.company_name,
        entries[0].id if len(entries) == 1 and not has_another_owner(company, entries[0]) else None,
        tuple(dict.fromkeys(row for row in rows if row.all)),
        bool(company.found_by),
        stored.is_listed,
    )


def links_of(clues: Clues, ico: str | None) -> dict[str, Reason]:
    """Returns the keys (sites, IČO and names) by which the record's company can be recognised in later runs.

    Each key is mapped to the reason for the link, such as `redirect`. `ico` is the company's IČO after corrections.
    """
    found: dict[str, Reason] = {ICO_KEY + ico: "stated"} if ico else {}
    found |= {key: "row" for row in clues.own_rows for key in row.exact}
    if clues.entry:
        found[clues.entry] = "row"
    if len(clues.aliases) == 1 and not clues.is_listed:  # several aliases may belong to different companies
        found[clues.aliases[0]] = "redirect"
    if clues.site:
        found[clues.site] = "found" if clues.is_found else "row" if clues.is_listed or not clues.aliases else "redirect"
    return found


class Identities:
    """Matches the records of one run with the store's identities, and learns new links from the matches."""

    def __init__(self, store: Store, run: Run) -> None:
        """Loads the store's identities, and finds the run's searches and redirects that led to another company."""
        self._store = store
        self._all = load_identities(store)
        self._by_key: defaultdict[str, list[Identity]] = defaultdict(list)
        for identity in self._all:
            for key in identity.links:
                self._by_key[key].append(identity)
        self._names = {key.split(":")[1] for key in self._by_key if key.startswith(NAME_KEY)}
        self._some_lack_ico = not all(one.true_ico for one in self._all)
        self._matched: dict[str, list[Identity]] = {}
        self._learned: defaultdict[Identity, dict[str, Reason]] = defaultdict(dict)
        self.left_out: set[str] = set()  # sites with decisions that now show another company
        # Maps the id of each listed site or website search that led to another company to a message for the user.
        self.detached = dict([*self._wrongly_found(run), *self._redirected_away(run)]) if self._all else {}

    def __bool__(self) -> bool:
        """Returns whether the store has any identity."""
        return bool(self._all)

    def of(self, stored: Stored) -> list[Identity]:
        """Returns the identities that match a stored record, and remembers their new links for `save_links`.

        There is usually one identity or none. There are two if the user corrected a row and a site separately, before a
        run showed them to be the same company.
        """
        record_id = stored.company.id
        if record_id not in self._matched:
            if not self._may_be_known(stored):
                return []
            clues = clues_of(stored)
            self._matched[record_id] = found = self._matching(clues)
            for identity in found:
                self._learn_links(identity, clues)
        return self._matched[record_id]

    def save_links(self) -> None:
        """Stores the new links that `of` has found since the last call, so that later runs can use them."""
        learned, self._learned = self._learned, defaultdict(dict)
        if learned:
            # A read-only store must still be exported. The next export finds the same links again.
            with suppress(FirmyError), self._store.transaction() as transaction:
                for identity, new_links in learned.items():
                    save_identity(transaction, identity, new_links)

    def _matching(self, clues: Clues) -> list[Identity]:
        """Returns the identities that match a record by its site, by its aliases or by its rows, in that order.

        It also adds to `left_out` each site whose decisions do not apply, because the site now shows another company.
        """
        by_site = {clues.site or "": self._by_site(clues)}
        decision = next((one.decided("company_in") for one in by_site[clues.site or ""]), None)
        for alias in clues.aliases:
            by_site[alias] = [one for one in self._linked(alias) if _moved_along_redirect(one, alias, clues)]
        for site, found in by_site.items():
            if not found and any(one.links[site] == "decided" and one.standing for one in self._linked(site)):
                self.left_out.add(site)
        by_rows = self._by_rows(clues, decision.value if decision else clues.company_in)
        if not clues.site and len(by_rows) > 1:
            # A row without a site matches several identities. Those with decisions made on a row are preferred.
            *earlier, last = by_rows
            others = {site for one in earlier for site in one.sites} - last.sites
            by_rows = [one for one in by_rows if one.is_decided_on_a_row]
            if not by_rows and not any(have_separate_records(self._store, site, others) for site in last.sites):
                by_rows = [last]
        return list(dict.fromkeys(chain(*by_site.values(), by_rows)))

    def _linked(self, key: str | None) -> list[Identity]:
        """Returns the identities that have a link with this key."""
        return self._by_key.get(key or "", [])

    def _may_be_known(self, stored: Stored) -> bool:
        """Returns False if the record surely has no identity. This quick test parses no whole row, which is slow."""
        company = stored.company
        keys = [company.id, *company.aliases, f"{ICO_KEY}{company.company_in}", *(one.id for one in company.listings)]
        for cells in stored.all_cells or filter(None, [stored.cells]):
            icos = list(filter(None, map(ico_in, cells_with_role(cells, "company_in"))))
            keys += [ICO_KEY + ico for ico in icos]
            # A row with an IČO can match by name only an identity that has no IČO.
            if self._names and (not icos or self._some_lack_ico):
                names = map(squeeze, cells_with_role(cells, "name"))
                if any(compact(name) in self._names or "".join(name_key(name)) in self._names for name in names):
                    return True
        return not self._by_key.keys().isdisjoint(keys)

    def _by_site(self, clues: Clues) -> list[Identity]:
        """Returns the identities that are linked to the record's site, except those that the record contradicts."""
        decided = [one for one in self._linked(clues.site) if one.links[clues.site or ""] == "decided"]
        others = [one for one in self._linked(clues.site) if one not in decided]
        # If the domain has had several owners, the latest one matches, even when the site could not be read.
        owner = [one for one in decided if not _has_new_owner(one, clues)][-1:]
        possible = (one for one in others if _is_identity_of(one, clues) is not False)
        return owner + [one for one in possible if not self._is_separate_site(one, clues)]

    def _by_rows(self, clues: Clues, ico: str | None) -> list[Identity]:
        """Returns the identities that match the record's rows, its directory entry or its corrected IČO, `ico`."""
        found = [
            one for row in clues.own_rows for key in row.all for one in self._linked(key) if _fits_row(one, row, ico)
        ]
        found += [one for one in self._linked(clues.entry) if _fits_row(one, RowKeys(None), ico)]
        # An IČO alone leads only to a company that has no site yet, since one company's shops differ in their contacts.
        found += [one for one in self._linked(f"{ICO_KEY}{ico}") if one.true_ico == ico and not one.sites]
        return [one for one in dict.fromkeys(found) if not clues.site or self._may_take_site(one, clues, ico)]

    def _may_take_site(self, identity: Identity, clues: Clues, ico: str | None) -> bool:
        """Returns whether an identity that was matched by row or IČO may also be linked to this record's site.

        An identity without another site always may. Otherwise the record must have the identity's IČO or name, or come
        from a website search, and no run may have had separate records for the two sites.
        """
        if not identity.sites - {clues.site, clues.entry}:
            return True
        is_proven = _is_same_company((identity.true_ico, ico), (identity.company_name, clues.company_name))
        return bool(is_proven or clues.is_found) and not self._is_separate_site(identity, clues)

    def _is_separate_site(self, identity: Identity, clues: Clues) -> bool:
        """Returns whether any run has had separate records for this site and for another site of the identity."""
        others = identity.sites - {clues.site, clues.entry, *clues.aliases}
        return bool(others) and have_separate_records(self._store, clues.site or "", others)

    def _learn_links(self, identity: Identity, clues: Clues) -> None:
        """Adds to the identity the links, IČO and name that this record proves, for `save_links` to store."""
        new_links = {
            key: reason
            for key, reason in links_of(clues, identity.true_ico or clues.company_in).items()
            if key not in identity.links and not (key in clues.aliases and self._linked(key))
        }
        known = identity.company_in or clues.company_in, identity.company_name or clues.company_name
        if new_links or known != (identity.company_in, identity.company_name):
            identity.company_in, identity.company_name = known
            identity.links |= new_links
            self._learned[identity] |= new_links
            for key in new_links:
                self._by_key[key].append(identity)

    def _wrongly_found(self, run: Run) -> Iterator[tuple[str, str]]:
        """Yields the id of each website search that found the wrong company, with a message for the user.

        A search is wrong if the user has corrected an IČO, and the found site's IČO now differs from the one searched
        for.
        """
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
        """Yields each corrected site that now redirects to another company of the list, with a message for the user."""
        for site, target, ico, name in redirected_sites(self._store, run.id):
            clues = Clues(target, (site,), ico, name)
            owners = [one for one in self._linked(site) if one.standing]
            if owners and not any(_owns(one, clues) for one in owners):
                yield site, Message("record.redirects_to_other_company", target=target)


def _is_same_company(icos: tuple[str | None, str | None], names: tuple[str | None, str | None]) -> bool | None:
    """Returns whether two companies are the same, by their pair of `icos` or, if one is missing, by their `names`.

    Returns None if both pairs are incomplete.
    """
    if all(icos):
        return icos[0] == icos[1]
    return names_agree(names[0], names[1]) if names[0] and names[1] else None


def _is_identity_of(identity: Identity, clues: Clues) -> bool | None:
    """Returns whether the record is the identity's company, by IČO or else by name, or None if neither tells.

    It compares the corrected IČO, and both the original and the corrected name.
    """
    if clues.company_in and clues.company_in == identity.company_in != identity.true_ico:
        return None  # the site repeats the IČO that the user has corrected, which proves nothing either way
    name = identity.decided("company_name")
    icos = identity.true_ico, clues.company_in
    as_stated = _is_same_company(icos, (identity.company_name, clues.company_name))
    return as_stated or (name and _is_same_company(icos, (name.value, clues.company_name))) or as_stated


def _owns(identity: Identity, clues: Clues) -> bool:
    """Returns whether the record's site belongs to the identity's company.

    It does if the user made a decision on that site. Otherwise the IČOs or names are compared, and if they are missing,
    the site must be linked to the identity.
    """
    reason, agrees = identity.links.get(clues.site or ""), _is_identity_of(identity, clues)
    return reason == "decided" or (bool(reason) if agrees is None else agrees)


def _moved_along_redirect(identity: Identity, alias: str, clues: Clues) -> bool:
    """Returns whether the identity's company has moved from the domain `alias` to the site that `alias` redirects to.

    If neither IČO nor name tells, a redirect from the company's own site is taken to be a move.
    """
    agrees = _is_identity_of(identity, clues)
    return bool(identity.standing and identity.links[alias] != "redirect") if agrees is None else agrees


def _has_new_owner(identity: Identity, clues: Clues) -> bool:
    """Returns whether the site now states both another IČO and another name than the identity has.

    A change of only one of the two is taken for a change within the same company.
    """
    names = identity.company_name, clues.company_name
    has_new_ico = identity.company_in and clues.company_in and _is_identity_of(identity, clues) is False
    return bool(has_new_ico) and _is_same_company((None, None), names) is False


def _fits_row(identity: Identity, row: RowKeys, site_ico: str | None) -> bool:
    """Returns False if the IČOs of the identity, the user's row and the site show them to be different companies."""
    ico, decision = identity.true_ico, identity.decided("company_in")
    if ico and site_ico and ico != site_ico:
        return False
    if row.company_in in (None, ico):
        return True
    if decision:  # a row whose own IČO the user has corrected is still the same row
        return decision.record_id.startswith(ROW_PREFIX) and row.company_in == identity.company_in
    return ico is None
