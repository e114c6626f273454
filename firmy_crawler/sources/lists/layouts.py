"""Works out from a table's first rows, and from what the user says, where its header is and what its columns hold."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from ...domains import site_id
from ...errors import FirmyError
from ...messages import Message
from ...text import digits, squeeze, words
from .companies import cell_role, ico_in, says_something
from .header_rows import Cells, find_header
from .headers import (
    BARE_LIST,
    Role,
    Roles,
    header_key,
    header_roles,
    is_about_others,
    label_roles,
    may_be_another_number,
    mentioned_role,
    names,
    names_only,
)
from .websites import is_email, is_platform, is_website, website_in

# Finds the columns of a table that give its rows' websites.


class _Column(NamedTuple):
    """The fields are in the order of their weight."""

    has_addresses: bool
    is_named_exactly: bool  # Web
    is_named: bool  # Starý web
    own_sites: int
    is_link: bool


def source_columns(path: Path, header: list[str], body: list[Cells]) -> list[int]:
    """The column of websites, then the one of e-mail addresses, which serves rows that give no website."""
    others = _others_columns(header, body)
    body = [["" if index in others else cell for index, cell in enumerate(cells)] for cells in body]
    columns = [
        _Column(
            has_addresses=any(_site_ids(body, index)),
            is_named_exactly=names_only(name, "website"),
            is_named=names(name, "website"),
            own_sites=own_sites(body, index),
            is_link=names(name, "link"),
        )
        for index, name in enumerate(header)
    ]
    first, *rivals = sorted(range(len(header)), key=columns.__getitem__, reverse=True)
    best = columns[first]
    emails = [sum(is_email(cells[index]) for cells in body) for index in range(len(header))]
    email_column = [emails.index(max(emails))] if any(emails) else []
    # A few company names look like domains, which makes no column of websites.
    is_of_names = header[first] in header_roles(tuple(header)).get("name", ()) and best.own_sites * 2 < len(body)
    if not best.is_named and (not best.has_addresses or is_of_names or best.own_sites * 5 < max(emails)):
        return email_column
    for second in rivals[:1]:
        rival = columns[second]
        alike = rival._replace(own_sites=0) == best._replace(own_sites=0) and rival.own_sites * 2 > best.own_sites
        if alike and _site_ids(body, first) != _site_ids(body, second):
            one, other = (header[index] for index in sorted([first, second]))
            raise FirmyError(Message("list.two_website_columns", path=path, one=one, other=other))
    return list(dict.fromkeys([first, *email_column]))


def own_sites(body: list[Cells], index: int) -> int:
    """Counts different hosts, since a column of links to a map or a CRM has but one."""
    return len({site.partition("/")[0] for site in _site_ids(body, index) if site and not is_platform(site)})


def _others_columns(header: list[str], body: list[Cells]) -> set[int]:
    """Columns whose addresses are not the companies' own: their salesman's e-mail, a link to a CRM, a note.

    A column that is named as the website or the e-mail is believed, and so is any where nothing tells companies apart.
    """
    roles = header_roles(tuple(header))
    named = {*roles.get("name", ()), *roles.get("company_in", ())}
    telling = [index for index, name in enumerate(header) if name in named or names(name, "website")]

    def is_others(index: int) -> bool:
        filled = [cells for cells in body if any(map(str.isalnum, cells[index]))]
        linking = [cells for cells in filled if is_website(cells[index]) or is_email(cells[index])]
        sited = [(site, cells) for cells in linking if (site := site_id(website_in(cells[index])[0] or ""))]
        companies = {tuple(cells[place] for place in telling) for _, cells in sited}
        is_shared = 0 < len({site for site, _ in sited}) * 2 <= len(companies)
        return is_shared or (bool(named) and 0 < len(linking) * 2 < len(filled) and not names(header[index], "email"))

    return {
        index
        for index, name in enumerate(header)
        if not (index in telling or name in roles.get("email", ()) or names_only(name, "link")) and is_others(index)
    }


def _site_ids(body: list[Cells], index: int) -> list[str | None]:
    return [site_id(website_in(cells[index])[0] or "") if is_website(cells[index]) else None for cells in body]


# From a table's header, the positions of the user's own columns and their names: all but those that an export added.
UsersColumns = Callable[[list[str]], dict[int, str]]
# What the user says that columns hold, by their headers, letters or numbers. None is a column that is only copied.
Stated = Mapping[str, Role | None]

# The least share of a column's filled cells that must be unmistakable. Many names have no legal form, whereas one in
# ten of any numbers passes for an IČO, and many surnames are also villages.
_LEAST_SHARE: dict[Role, float] = {"name": 0.25, "company_in": 0.7, "town": 0.7}
_USUAL_LEAST_SHARE = 0.5
_STATEMENT = re.compile(r"\s*(.+?)\s*=\s*([^=,;]+?)\s*(?:[,;]|$)", re.DOTALL)
_NO_ROLE = ("other", "none", "jine", "jiny", "nic")


@dataclass(slots=True)
class Layout:
    header: list[str]
    header_cells: Cells | None  # as the file has them, since a printed report repeats them on each page
    above: int  # rows of titles and notes
    body: list[Cells]  # the sampled rows below the header
    sources: list[int]  # the columns that may give a row's website, best first
    is_stated: bool  # whether the user has said that those are websites
    own: dict[int, str]  # the columns that come back, by position
    roles: Roles
    missing: list[str]  # the columns that the user named and the table lacks


def parse_stated(text: str) -> dict[str, Role | None]:
    """Reads `-a read_as=`, such as `Vystavovatel=name, D=ico, Telefon=other`."""
    if _STATEMENT.sub("", text).strip():
        raise FirmyError(Message("list.bad_read_as", text=text))
    stated: dict[str, Role | None] = {}
    for column, word in _STATEMENT.findall(text):
        meanings = [role for role in get_args(Role) if header_key(role) == header_key(word)] or label_roles([word])
        stated[column] = next(iter(meanings), None)
        if not meanings and header_key(word) not in _NO_ROLE:
            kinds = ", ".join(get_args(Role)).replace("company_in", "ico")
            raise FirmyError(Message("list.unknown_column_kind", word=word, kinds=kinds))
    return stated


def layout_of(path: Path, sample: list[Cells], stated: Stated, users_columns: UsersColumns | None) -> Layout:
    width = max(map(len, sample))
    sample = [padded(cells, width) for cells in sample]
    header_cells, start = find_header(sample, list(stated))
    titles, body = header_cells or [""] * width, [cells for cells in sample[start:] if cells != header_cells]
    while width > 1 and not any(cells[width - 1].strip() for cells in [titles, *body]):
        width -= 1
    header = _unique_names(titles[:width])
    places = {column: _position_of(header, column) for column in stated}
    given = {place: stated[column] for column, place in places.items() if place is not None}
    own = users_columns(header) if users_columns else dict(enumerate(header))
    sources = [place for place, role in given.items() if role == "website"]
    if not sources:
        # Under the header `email`, a column that the user says holds e-mail addresses is believed.
        open_to = {
            place: given.get(place) or name for place, name in own.items() if given.get(place, "email") == "email"
        }
        cells = [[row[place] for place in open_to] for row in body]
        sources = [list(open_to)[at] for at in source_columns(path, list(open_to.values()), cells)] if open_to else []
    if not own:  # a table that we wrote, of sites that came from no list
        sources = sources or [max(range(width), key=lambda index: _home_pages(body, index))]
        if not all(cells[sources[0]].strip() for cells in body):
            own = _identifying_columns(header, sources)
    missing = [column for column, place in places.items() if place is None]
    roles, is_stated = _roles(own, body, sources, given), "website" in given.values()
    return Layout(header, header_cells, max(start - 1, 0), body, sources, is_stated, own, roles, missing)


def padded(cells: Cells, width: int) -> Cells:
    return cells + [""] * (width - len(cells))


def _roles(own: dict[int, str], body: list[Cells], sources: list[int], given: Mapping[int, Role | None]) -> Roles:
    """The user's word goes first, then the headers, and the values settle only the roles that are still free."""
    roles: Roles = {}
    for place, role in given.items():
        if role and place in own:
            roles.setdefault(role, []).append(own[place])
    columns = {name: [cells[place].strip() for cells in body] for place, name in own.items() if place not in given}
    for role, headers in header_roles(tuple(columns)).items():
        if role not in roles or role in ("phone", "email"):
            roles.setdefault(role, []).extend(name for name in headers if not _has_other_numbers(name, columns[name]))
    for place in sources[:1]:
        if own.get(place) in columns and own[place] not in roles.get("email", ()):
            roles["email" if _values_role(columns[own[place]]) == "email" else "website"] = [own[place]]
    taken = {name for headers in roles.values() for name in headers}
    by_values = {name: _values_role(cells) for name, cells in columns.items() if name not in taken}
    for role in get_args(Role):  # the name comes before the roles whose headers may refer to it
        found = [name for name in by_values if by_values[name] == role and _is_the_companys(name, role, columns, roles)]
        if found and not roles.get(role):
            # Of two such columns the first is the company's. The second may be its parent's.
            roles[role] = found if role in ("phone", "email") else found[:1]
    return {role: headers for role, headers in roles.items() if headers}


def _values_role(cells: Cells) -> Role | None:
    filled = list(filter(says_something, cells))
    for role, count in Counter(map(cell_role, filled)).most_common():
        if role and count >= len(filled) * _LEAST_SHARE.get(role, _USUAL_LEAST_SHARE):
            return role
    return None


def _is_the_companys(header: str, role: Role, columns: Mapping[str, Cells], roles: Roles) -> bool:
    """Whether a column with the values of a role tells of the row's own company."""
    if is_about_others(header):
        return False
    naming = [name for name in (*roles.get("name", ()), *roles.get("website", ())) if name in columns]
    if mentioned := mentioned_role(header):
        # `IČO člena` is the company's own if its name stands under `Člen`.
        stems = tuple(word[:4] for name in roles.get("name", ()) for word in words(name))
        return mentioned[0] == role and all(word.startswith(stems) for word in mentioned[1])
    if role not in ("name", "company_in", "phone", "email") or not naming:
        return True
    # A parent or a salesman is shared by several companies, and a parent is given for only a few.
    rows = [(cell, company) for cell, *company in zip(*(columns[name] for name in [header, *naming]), strict=True)]
    companies = {tuple(company) for cell, company in rows if cell and any(company)}
    is_shared = len({cell for cell, _ in rows if cell}) < len(companies) * 0.8
    is_rare = role in ("name", "company_in") and sum(bool(cell) for cell, _ in rows) * 3 < len(rows)
    return not is_shared and not is_rare


def _has_other_numbers(header: str, cells: Cells) -> bool:
    """Whether a column such as `Company ID` holds a CRM's own numbers, one in ten of which passes for an IČO."""
    numbers = [cell for cell in cells if digits(cell)] if may_be_another_number(header) else []
    return sum(bool(ico_in(number, checked=True)) for number in numbers) < len(numbers) / 2


def _identifying_columns(header: list[str], sources: list[int]) -> dict[int, str]:
    """The columns of our own table without which a row that has no site would come back blank."""
    roles = header_roles(tuple(header))
    kept = {*roles.get("name", [])[:2], *roles.get("company_in", []), *roles.get("address", [])[:1]}
    return {at: name for at, name in enumerate(header) if at in sources or name in kept or names(name, "brand")}


def _home_pages(body: list[Cells], index: int) -> tuple[int, bool]:
    """Ranks the column of home pages above those of ids, profiles and listings, and an empty one above any text."""
    urls = [cells for cells in body if cells[index].startswith("http")]
    return own_sites(urls, index), not any(cells[index].strip() for cells in body)


def _unique_names(titles: Cells) -> list[str]:
    header: list[str] = []
    for number, title in enumerate(titles, 1):
        name = squeeze(title) or (BARE_LIST if len(titles) == 1 else f"column {number}")
        header.append(f"{name} ({number})" if name in header else name)
    return header


def _position_of(header: list[str], column: str) -> int | None:
    """Finds a column by its header, or else by its number or its letters."""
    if column in header:
        return header.index(column)
    key = header_key(column)
    if key in (keys := list(map(header_key, header))) and key:
        return keys.index(key)
    number = int(key) if key.isdigit() else 0
    if key.isalpha() and len(key) <= 2:
        number = sum((ord(letter) - ord("a") + 1) * 26**power for power, letter in enumerate(reversed(key)))
    return number - 1 if 0 < number <= len(header) else None
