"""Works out a table's layout from its first rows and the user's options: its header, and the role of each column.

A role is what a column holds, such as the name or the town. `body` is the sampled rows below the header, and `sources`
has the indexes of the columns that may give a row's website. A list may be one of the crawler's own exports, in which
only some columns, or none, are the user's.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from ...domains import site_id
from ...errors import FirmyError
from ...messages import Message
from ...text import digits, squeeze, words
from .companies import cell_role, ico_in, is_meaningful_cell
from .delimited import Row
from .header_rows import Cells, find_header, padded
from .headers import (
    BARE_LIST,
    Role,
    Roles,
    has_header_word,
    has_only_header_words,
    header_key,
    header_roles,
    is_about_others,
    label_roles,
    may_be_another_number,
    mentioned_role,
)
from .websites import is_email, is_platform, is_website, website_in
from .workbooks import column_index

# A function that takes a header, and returns by position the columns that are not from one of our exports.
UsersColumns = Callable[[list[str]], dict[int, str]]
# What the user says that columns hold, by their headers, letters or numbers. None is a column that is only copied.
Stated = Mapping[str, Role | None]

# The least share of a column's filled cells that must be unmistakable. Many names have no legal form, whereas one in
# ten of any numbers passes for an IČO, and many surnames are also villages.
_MIN_SHARE_BY_ROLE: dict[Role, float] = {"name": 0.25, "company_in": 0.7, "town": 0.7}
_DEFAULT_MIN_SHARE = 0.5
_MIN_DISTINCT_SHARE = 0.8  # a column with fewer distinct values per company is shared, as a salesman's phone is
_MIN_FILLED_SHARE = 1 / 3  # a name or an IČO in fewer of the rows is that of a parent
_MAX_EMAILS_PER_SITE = 5  # with more, a column of websites that no header names is too sparse to be one
_STEM_LENGTH = 4
_QUOTED_CHARACTERS = 60  # of a row in a warning
_STATEMENT = re.compile(r"\s*(.+?)\s*=\s*([^=,;]+?)\s*(?:[,;]|$)", re.DOTALL)
_NO_ROLE = ("other", "none", "jine", "jiny", "nic")


class _WebsiteEvidence(NamedTuple):
    """The signs that a column holds the companies' websites. The strongest is first, so columns sort by them."""

    has_addresses: bool
    is_named_exactly: bool  # the header is only a word for websites, as "Web" is
    is_named: bool  # the header has such a word, as "Starý web" does
    own_sites: int
    is_link: bool  # the header is a word such as "URL"


@dataclass(slots=True)
class Table:
    """One sheet of the user's file: its header, its rows, and what its columns hold."""

    header: list[str]
    header_cells: Cells | None  # as the file has them, since a printed report repeats them on each page
    above: int  # rows of titles and notes
    body: list[Cells]  # the sampled rows below the header
    sources: list[int]  # the columns that may give a row's website, best first
    is_stated: bool  # whether the user has said that those are websites
    own: dict[int, str]  # the user's own columns, which return in the output, by position
    roles: Roles
    missing: list[str]  # the columns that the user named and the table lacks
    warnings: list[Message]
    sheet: str = ""
    rest: Iterable[Row] = ()  # the rows after the sampled ones


def count_own_sites(body: list[Cells], index: int) -> int:
    """Counts the different hosts in the column `index`, except marketplaces, directories and social networks.

    A column of links to a map or a CRM therefore counts as one at most.
    """
    return len({site.partition("/")[0] for site in _site_ids(body, index) if site and not is_platform(site)})


def parse_stated(text: str) -> dict[str, Role | None]:
    """Parses `-a read_as=`, such as `Vystavovatel=name, D=ico, Telefon=other`, into a role for each column."""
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


def table_from(path: Path, rows: list[Row], stated: Stated, users_columns: UsersColumns | None) -> Table:
    """Finds the header and the columns' roles in a sheet's first rows, and returns them as a Table.

    `stated` has the roles that the user gave to columns. If the sheet may be one of our exports, `users_columns` picks
    the user's own columns from its header. Without it, all the columns are the user's. `path` is only for messages.
    """
    width = max(len(cells) for _, cells in rows)
    header_cells, start, doubtful = find_header(rows, width, list(stated))
    body = [cells for _, short in rows[start:] if (cells := padded(short, width)) != header_cells]
    titles = header_cells or [""] * width
    while width > 1 and not any(cells[width - 1].strip() for cells in [titles, *body]):
        width -= 1
    header = _unique_names(titles[:width])
    places = {column: _position_of(header, column) for column in stated}
    given = {place: stated[column] for column, place in places.items() if place is not None}
    own = users_columns(header) if users_columns else dict(enumerate(header))
    sources = [place for place, role in given.items() if role == "website"]
    # Websites are looked for in the columns that the user gave no role, and in those that they said hold e-mails.
    eligible = [place for place in own if given.get(place, "email") == "email"]
    if eligible and not sources:
        titles = [given.get(place) or own[place] for place in eligible]
        found = _website_columns(path, titles, [[row[place] for place in eligible] for row in body])
        sources = [eligible[index] for index in found]
    if not own:  # the table is our own export of sites that came from no list
        sources = sources or [max(range(width), key=lambda index: _home_page_rank(body, index))]
        if not all(cells[sources[0]].strip() for cells in body):
            own = _identifying_columns(header, sources)
    missing = [column for column, place in places.items() if place is None]
    roles, is_stated = _column_roles(own, body, sources, given), "website" in given.values()
    above = start - bool(header_cells)
    quoted = [f"“{', '.join(filter(None, cells))[:_QUOTED_CHARACTERS]}”" for cells in doubtful]
    warnings = [Message("list.doubtful_header", rows=quoted)] if quoted else []
    return Table(header, header_cells, above, body, sources, is_stated, own, roles, missing, warnings)


def _website_columns(path: Path, header: list[str], body: list[Cells]) -> list[int]:
    """Returns the index of the column of websites, then that of the e-mail addresses. Either may be missing.

    Raises if two columns hold different websites and neither is the better one.
    """
    others = _columns_of_others(header, body)
    body = [["" if index in others else cell for index, cell in enumerate(cells)] for cells in body]
    columns = [
        _WebsiteEvidence(
            has_addresses=any(_site_ids(body, index)),
            is_named_exactly=has_only_header_words(name, "website"),
            is_named=has_header_word(name, "website"),
            own_sites=count_own_sites(body, index),
            is_link=has_header_word(name, "link"),
        )
        for index, name in enumerate(header)
    ]
    first, *rivals = sorted(range(len(header)), key=columns.__getitem__, reverse=True)
    best = columns[first]
    emails = [sum(is_email(cells[index]) for cells in body) for index in range(len(header))]
    email_column = [emails.index(max(emails))] if any(emails) else []
    # A few company names look like domains, which does not make their column one of websites.
    is_of_names = header[first] in header_roles(tuple(header)).get("name", ()) and best.own_sites * 2 < len(body)
    is_sparse = best.own_sites * _MAX_EMAILS_PER_SITE < max(emails)
    if not best.is_named and (not best.has_addresses or is_of_names or is_sparse):
        return email_column
    for second in rivals[:1]:
        rival = columns[second]
        alike = rival._replace(own_sites=0) == best._replace(own_sites=0) and rival.own_sites * 2 > best.own_sites
        if alike and _site_ids(body, first) != _site_ids(body, second):
            one, other = (header[index] for index in sorted([first, second]))
            raise FirmyError(Message("list.two_website_columns", path=path, one=one, other=other))
    return list(dict.fromkeys([first, *email_column]))


def _columns_of_others(header: list[str], body: list[Cells]) -> set[int]:
    """Returns the indexes of the columns whose web or e-mail addresses are someone else's, such as a salesman's.

    Such a column leads many companies to the same few sites, or is mostly notes. A column whose header says that it is
    the website or the e-mail is always trusted.
    """
    roles = header_roles(tuple(header))
    named = {*roles.get("name", ()), *roles.get("company_in", ())}
    identifying = [index for index, name in enumerate(header) if name in named or has_header_word(name, "website")]

    def is_of_others(index: int) -> bool:
        """Returns whether the column's addresses are shared by many companies, or stand among notes."""
        filled = [cells for cells in body if any(map(str.isalnum, cells[index]))]
        linking = [cells for cells in filled if is_website(cells[index]) or is_email(cells[index])]
        sited = [(site, cells) for cells in linking if (site := site_id(website_in(cells[index])[0] or ""))]
        companies = {tuple(cells[place] for place in identifying) for _, cells in sited}
        is_shared = 0 < len({site for site, _ in sited}) * 2 <= len(companies)
        is_notes = bool(named) and 0 < len(linking) * 2 < len(filled) and not has_header_word(header[index], "email")
        return is_shared or is_notes

    trusted = [*roles.get("email", ()), *(name for name in header if has_only_header_words(name, "link"))]
    return {at for at, name in enumerate(header) if at not in identifying and name not in trusted and is_of_others(at)}


def _site_ids(body: list[Cells], index: int) -> list[str | None]:
    """Returns the id of the site in each cell of a column, or None for a cell that is no website."""
    return [site_id(website_in(cells[index])[0] or "") if is_website(cells[index]) else None for cells in body]


def _column_roles(
    own: dict[int, str], body: list[Cells], sources: list[int], given: Mapping[int, Role | None]
) -> Roles:
    """Decides each column's role, and returns the columns' headers grouped by role.

    The user's choices decide first, then the headers, and last the values. `own` has the headers of the user's columns,
    and `given` the roles that the user chose, both by position.
    """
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
            roles["email" if _role_by_values(columns[own[place]]) == "email" else "website"] = [own[place]]
    taken = {name for headers in roles.values() for name in headers}
    by_values = {name: _role_by_values(cells) for name, cells in columns.items() if name not in taken}
    for role in get_args(Role):  # the name is decided early, as the tests of later roles need it
        found = [
            name for name in by_values if by_values[name] == role and _is_about_the_company(name, role, columns, roles)
        ]
        if found and not roles.get(role):
            # If two columns fit the role, only the first is taken, since the second may be a parent company's.
            roles[role] = found if role in ("phone", "email") else found[:1]
    return {role: headers for role, headers in roles.items() if headers}


def _role_by_values(cells: Cells) -> Role | None:
    """Returns the role that a large enough share of a column's cells clearly show, or None if there is no such role."""
    filled = list(filter(is_meaningful_cell, cells))
    for role, count in Counter(map(cell_role, filled)).most_common():
        if role and count >= len(filled) * _MIN_SHARE_BY_ROLE.get(role, _DEFAULT_MIN_SHARE):
            return role
    return None


def _is_about_the_company(header: str, role: Role, columns: Mapping[str, Cells], roles: Roles) -> bool:
    """Returns whether a column whose values fit the role describes the row's company, and not its parent or agent.

    `columns` has the columns' cells by header, and `roles` the roles that have been assigned so far.
    """
    if is_about_others(header):
        return False
    naming = [name for name in (*roles.get("name", ()), *roles.get("website", ())) if name in columns]
    if mentioned := mentioned_role(header):
        # `IČO člena` (member's IČO) is about the company if the column of names is headed `Člen` (member).
        stems = tuple(word[:_STEM_LENGTH] for name in roles.get("name", ()) for word in words(name))
        return mentioned[0] == role and all(word.startswith(stems) for word in mentioned[1])
    if role not in ("name", "company_in", "phone", "email") or not naming:
        return True
    # A parent or a salesman is shared by several companies, and a parent is given for only a few.
    rows = [(cell, company) for cell, *company in zip(*(columns[name] for name in [header, *naming]), strict=True)]
    companies = {tuple(company) for cell, company in rows if cell and any(company)}
    is_shared = len({cell for cell, _ in rows if cell}) < len(companies) * _MIN_DISTINCT_SHARE
    is_rare = role in ("name", "company_in") and sum(bool(cell) for cell, _ in rows) < len(rows) * _MIN_FILLED_SHARE
    return not is_shared and not is_rare


def _has_other_numbers(header: str, cells: Cells) -> bool:
    """Returns whether a column such as `Company ID` holds a CRM's own numbers, most of which fail an IČO's check."""
    numbers = [cell for cell in cells if digits(cell)] if may_be_another_number(header) else []
    return sum(bool(ico_in(number, checked=True)) for number in numbers) < len(numbers) / 2


def _identifying_columns(header: list[str], sources: list[int]) -> dict[int, str]:
    """Returns the headers, by position, of the columns in one of our exports that identify a company.

    Those are the website, name, brand, IČO and address. They are copied to the new output, so that a row with no
    website is not blank there.
    """
    roles = header_roles(tuple(header))
    kept = {*roles.get("name", [])[:2], *roles.get("company_in", []), *roles.get("address", [])[:1]}
    return {
        at: name for at, name in enumerate(header) if at in sources or name in kept or has_header_word(name, "brand")
    }


def _home_page_rank(body: list[Cells], index: int) -> tuple[int, bool]:
    """Returns a sort key that is highest for the column of one of our exports that holds the home pages.

    The key is the number of different sites in the URLs of the column `index`, and then whether that column is empty,
    as the column of home pages is when no company has a website.
    """
    urls = [cells for cells in body if cells[index].startswith("http")]
    return count_own_sites(urls, index), not any(cells[index].strip() for cells in body)


def _unique_names(titles: Cells) -> list[str]:
    """Returns the header with a name made up for each empty title, and a number added to each repeated one."""
    header: list[str] = []
    for number, title in enumerate(titles, 1):
        name = squeeze(title) or (BARE_LIST if len(titles) == 1 else f"column {number}")
        header.append(f"{name} ({number})" if name in header else name)
    return header


def _position_of(header: list[str], column: str) -> int | None:
    """Returns the index of the column that the user named by its header, its number or its letters."""
    key, keys = header_key(column), list(map(header_key, header))
    if column in header:
        return header.index(column)
    if key and key in keys:
        return keys.index(key)
    index = int(key) - 1 if key.isdigit() else column_index(key.upper()) if key.isalpha() and len(key) <= 2 else -1
    return index if 0 <= index < len(header) else None
