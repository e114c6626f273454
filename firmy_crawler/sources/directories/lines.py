"""Cuts plain lines into entries, where no element holds one: text with line breaks, or a paragraph for each line.

A block is a run of consecutive lines that may be one company's entry.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median_high, median_low

from lxml.builder import E

from ...extraction.reading.document import Document, Element, Link
from ...extraction.reading.page import read_part
from ...text import squeeze
from .elements import HALF, MOST, Card, bare_host, begins_with_name, has_legal_form, mean, pattern, printed_urls

LINE_BREAK, PARAGRAPH, BLANK_LINE = range(3)
MOST_MERGED = 0.15  # the share of blocks that may seem to hold several companies
LEAST_ENTRIES = 3
NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class TextLine:
    text: str
    gap: int  # between this line and the one above it
    emphasis: int  # 0 for plain text, 1 for bold and 2 for a heading
    links: list[Link]
    site: str  # the first host that it links to or prints, other than a social network's
    is_name: bool  # as opposed to a contact or a description


# The ways to recognise the first line of an entry, from the rarest to the commonest.
ENTRY_STARTS: tuple[Callable[[TextLine], bool], ...] = (
    lambda line: line.emphasis > 0 and line.is_name,
    lambda line: line.gap == BLANK_LINE,
    lambda line: line.gap >= PARAGRAPH and line.is_name,
    lambda line: line.is_name,
)


def cards_in_lines(document: Document, container: Element) -> list[Card]:
    """Cuts the container's text into the largest blocks that hold one company each, and returns a new card for each."""
    lines = _read_lines(document, container)
    for begins_entry in ENTRY_STARTS:
        starts = [index for index, line in enumerate(lines) if begins_entry(line)]
        blocks = [lines[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
        if len(blocks) >= LEAST_ENTRIES and mean(list(map(_holds_several_companies, blocks))) <= MOST_MERGED:
            # What follows the last entry is often the directory's own note, with the directory's own contacts.
            blocks[-1] = blocks[-1][: median_high(sorted(map(len, blocks[:-1]))[len(blocks) // 2 :])]
            # A line with more emphasis than the names have is the title of a section.
            are_names_bold = len(list(container.iter("b", "strong"))) > HALF * len(blocks)
            usual = max(are_names_bold, median_low(block[0].emphasis for block in blocks))
            for block in blocks:
                while block and not block[0].site and (not block[0].is_name or block[0].emphasis > usual):
                    del block[0]
            if len(blocks[0]) == 1 and not blocks[0][0].links and mean([len(block) > 1 for block in blocks]) > MOST:
                del blocks[0]  # the list's title
            return [[E.div(*map(_as_element, block))] for block in blocks if block]
    return []


def _read_lines(document: Document, container: Element) -> list[TextLine]:
    """Returns the container's visible lines, each with the traits that may mark the start of an entry."""
    part, links, lines = read_part(document, container), defaultdict(list), []
    for link in part.links:
        links[link.line].append(link)
    for index, line in enumerate(part.lines):
        if text := squeeze(NOT_IN_XML.sub(" ", line.text)):
            gap = LINE_BREAK if line.block is part.lines[index - 1].block else PARAGRAPH
            # The page model marks an empty line with a fractional depth.
            if line.shared_depth % 1 or line.is_heading or not index:
                gap = BLANK_LINE
            is_linked = any(link.text and text.startswith(link.text) and "//" in link.href for link in links[index])
            is_name = begins_with_name(text) or (is_linked and not pattern("contacts.domain").match(text))
            urls = [*(link.href for link in links[index]), *printed_urls(text)]
            site = next(
                (bare_host(url) for url in urls if "//" in url and not pattern("hosts.not_own").search(url)), ""
            )
            emphasis = 2 if line.is_heading or line.block.tag == "summary" else line.is_bold
            lines.append(TextLine(text, gap, emphasis, links[index], site, is_name))
    return lines


def _holds_several_companies(block: list[TextLine]) -> bool:
    """Whether the block has several lines that begin with a name, and several sites, postcodes or legal forms too."""
    names = [line for line in block if line.is_name]
    sites = len({line.site for line in block} - {""})
    postcodes = sum(bool(pattern("contacts.postcode").search(line.text)) for line in block)
    is_only_names = len(names) == len(block) > LEAST_ENTRIES
    return is_only_names or min(len(names), max(sites, postcodes, sum(has_legal_form(line.text) for line in names))) > 1


def _as_element(line: TextLine) -> Element:
    """Rebuilds a line as a paragraph with its links."""
    parts: list[Element | str] = []
    rest = line.text
    for link in line.links:
        before, found, after = rest.partition(link.text) if link.text else ("", "", rest)
        if found or not link.text:
            parts += [before, E.a(found, href=NOT_IN_XML.sub("", link.href))]
            rest = after
    return E.p(E.b(*parts, rest)) if line.emphasis else E.p(*parts, rest)
