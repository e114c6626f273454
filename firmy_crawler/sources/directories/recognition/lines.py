"""Cuts plain lines into entries, where no element holds one: text with line breaks, or a paragraph for each line.

A block is a run of consecutive lines that may be one company's entry.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from itertools import dropwhile
from statistics import median_high

from lxml.builder import E

from ....domains import is_social, site_host
from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document, Element, Line, Link
from ....extraction.reading.page import read_part
from ....text import squeeze
from ..elements import CONTACT, DOMAIN, POSTCODE, PRINTED_ADDRESS, is_detail, mean

LINE_BREAK, PARAGRAPH, BLANK_LINE = range(3)
MOST_MERGED = 0.15  # the share of blocks that may seem to hold several companies
MOST = 0.7  # of the blocks
LEAST_ENTRIES = 3
NAME_REACH = 100  # A legal form is looked for in this many first characters of a line.
NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class TextLine:
    text: str
    gap: int  # between this line and the one above it
    bold: str  # the bold text or heading that the line begins with
    links: list[Link]
    sites: set[str]  # the hosts of the other sites that it links to or prints
    is_detail: bool  # a contact or a description, which begins no entry
    has_legal_form: bool


Block = list[TextLine]
# The ways to recognise the first line of an entry, from the rarest to the commonest.
ENTRY_STARTS: tuple[Callable[[TextLine], bool], ...] = (
    lambda row: bool(row.bold) and not row.is_detail,
    lambda row: row.gap == BLANK_LINE,
    lambda row: row.gap >= PARAGRAPH and not row.is_detail,
    lambda row: not row.is_detail,
)


def entries_in_lines(document: Document, container: Element) -> list[Element]:
    """Cuts the text into the largest blocks that hold one company each, and returns a new element for each."""
    rows = _read_lines(document, container)
    cuts = [blocks for begins in ENTRY_STARTS if len(blocks := _cut(rows, begins)) >= LEAST_ENTRIES]
    fitting = [blocks for blocks in cuts if mean([_holds_several_companies(block) for block in blocks]) <= MOST_MERGED]
    if not fitting:
        return []
    blocks = min(fitting, key=len)
    blocks[0] = list(dropwhile(lambda row: row.is_detail and not row.sites, blocks[0])) or blocks[0]
    if mean([bool(block[0].bold) for block in blocks]) < 0.5:
        blocks = list(map(_without_section_titles, blocks))
    blocks = [block for block in blocks if block and (not block[0].is_detail or block[0].sites)]
    if blocks and not _has_contacts(blocks[0]) and mean([len(b) > 1 and _has_contacts(b) for b in blocks]) > MOST:
        del blocks[0]  # the list's title or introduction
    if len(blocks) < LEAST_ENTRIES:
        return []
    # What follows the last entry is often the directory's own note, with the directory's own contacts.
    blocks[-1] = blocks[-1][: median_high(sorted(map(len, blocks[:-1]))[len(blocks) // 2 :])]
    return [E.div(*map(_as_element, block)) for block in blocks]


def _read_lines(document: Document, container: Element) -> list[TextLine]:
    """Returns the container's visible lines, each with the traits that may mark the start of an entry."""
    part = read_part(document, container)
    links = defaultdict(list)
    for link in part.links:
        links[link.line].append(link)
    bold = defaultdict(list)  # by first word
    for element in container.iter("b", "strong"):
        for line in read_part(document, element).lines[:1]:
            bold[line.text.split()[0]].append(squeeze(line.text))
    rows: list[TextLine] = []
    for index, line in enumerate(part.lines):
        text = squeeze(NOT_IN_XML.sub(" ", line.text))
        if line.block.tag == "h1" and len(rows) < 3:  # the page's title, and what stands above it
            rows.clear()
            continue
        if not text:
            continue
        start = text if line.is_heading else max(filter(text.startswith, bold[text.split()[0]]), key=len, default="")
        addresses = [link.href for link in links[index] if "//" in link.href] + PRINTED_ADDRESS.findall(text)
        sites = {site_host(address) for address in addresses if not is_social(address)} - {site_host(document.url)}
        has_form = legal_form(text[:NAME_REACH])[1] is not None
        is_linked_name = any(link.text and text.startswith(link.text) for link in links[index] if "//" in link.href)
        is_name = is_linked_name and not DOMAIN.match(text)
        gap = _gap(line, part.lines[index - 1]) if index else BLANK_LINE
        rows.append(TextLine(text, gap, start, links[index], sites, not is_name and is_detail(text), has_form))
    return rows


def _gap(line: Line, above: Line) -> int:
    """Returns what separates a line from the one above: LINE_BREAK, PARAGRAPH or BLANK_LINE."""
    if line.shared_depth % 1:  # The page model marks an empty line with a fractional depth.
        return BLANK_LINE
    return LINE_BREAK if line.block is above.block else PARAGRAPH


def _cut(rows: list[TextLine], begins: Callable[[TextLine], bool]) -> list[Block]:
    """Splits the lines into blocks, with a new block at each line for which `begins` is true."""
    blocks: list[Block] = []
    for row in rows:
        if not blocks or begins(row):
            blocks.append([])
        blocks[-1].append(row)
    return blocks


def _holds_several_companies(block: Block) -> bool:
    """Whether the block seems to hold more than one company.

    It does if it has several names along with several sites, postcodes or legal forms, or over three lines that are all
    names. Any line that is not a contact or a description counts as a name.
    """
    names = [row for row in block if not row.is_detail]
    sites = {min(row.sites) for row in block if row.sites}
    places = sum(POSTCODE.search(row.text) is not None for row in block)
    is_bare = len(names) == len(block) > 3
    return is_bare or min(len(names), max(len(sites), places, sum(row.has_legal_form for row in names))) > 1


def _without_section_titles(block: Block) -> Block:
    """Drops the bold lines at the start of a block, unless they are followed by their own contacts."""
    while block and block[0].bold == block[0].text and not _has_contacts(block[:1]):
        if len(block) > 1 and block[1].is_detail and _has_contacts(block):
            break
        block = block[1:]
    return block


def _has_contacts(block: Block) -> bool:
    """Whether any line of the block has a link, a contact or a legal form."""
    return any(row.links or CONTACT.search(row.text) for row in block)


def _as_element(row: TextLine) -> Element:
    """Rebuilds a line as a paragraph, with its links, logos and bold beginning."""
    parts: list[Element | str] = []
    rest = row.text
    for link in row.links:
        before, found, after = rest.partition(link.text) if link.text else ("", "", rest)
        if found:
            parts += [before, E.a(found, href=NOT_IN_XML.sub("", link.href))]
            rest = after
        elif not link.text:
            parts.append(logo := deepcopy(link.element))
            logo.tail = None
    parts = [part for part in [*parts, rest] if not isinstance(part, str) or part]
    if row.bold and isinstance(parts[0], str) and parts[0].startswith(row.bold):
        parts[:1] = [E.b(row.bold), parts[0].removeprefix(row.bold)]
    return E.p(*parts)
