"""Finds the columns of a table that give its rows' websites."""

from pathlib import Path
from typing import NamedTuple

from ...domains import site_id
from ...errors import FirmyError
from ...messages import Message
from .header_rows import Cells
from .headers import header_roles, names, names_only
from .websites import is_email, is_platform, is_website, website_in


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
