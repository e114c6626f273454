"""Scores the repeated structures of a page, and offers them in order of how much they look like a list of companies.

A box is an element with totals of its text, links and contacts. A run is the boxes of one entry: one box, or a title
with the siblings after it. A group is boxes with the same path of tags and classes.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, groupby, islice, pairwise, takewhile
from operator import or_

from ...extraction.reading.document import Document, Element
from ...text import fold, squeeze
from .elements import (
    HALF,
    HEADINGS,
    MOST,
    RARE,
    SOME,
    Card,
    bare_host,
    begins_with_name,
    has_legal_form,
    mean,
    pattern,
    sample,
    url_folder,
)
from .outline import LOGO_LENGTH, TAG_BITS, Box, content_groups, jaccard, outline, spans_from

Run = list[Box]
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}
# These multiply a list's score.
TOPIC_WEIGHTS = {"companies": 2.2, "sponsors": 2.2, "title": 1.6}
WEIGHT_BY_PIECES = (0.1, 0.2, 0.6, 0.9, 1)  # An entry with one text is more often a menu item than a company.
BESIDE_PAGER, WITH_CONTACTS, WITH_ONE_HEADING = 2.5, 2.5, 1.5
UNLINKED, HOLDS_LIST, NO_SIGN_OF_COMPANIES = 0.25, 0.1, 0.2
LEAST_SCORE = 1
LONGEST_ENTRY, PAGER_REACH = 600, 200  # characters of text in an entry, and between a list and its pager
FILLS_PAGE = 0.4  # the share of the page's text that makes a list its main content
ADJACENT_TITLES = 0.4  # If a larger share of the titles have nothing between them, each is a whole entry.
SIMILAR = 0.55  # the Jaccard similarity of tags that makes a box one more entry
FEW_SECTIONS, MOST_SECTIONS = 8, 50  # More than a few count as sections only if each holds several sites.
LEAST_IN_SECTION, MOST_INNER_LISTS = 3, 3
SMALL_BLOCK = 4  # entries


@dataclass(slots=True)
class FoundList:
    cards: list[Card]
    is_announced: bool  # a heading, or the entries' links, say that these are companies
    is_paged: bool
    has_contacts: bool


def likely_lists(document: Document, pager: list[Element], among: set[Element] | None) -> Iterator[FoundList]:
    """Yields the page's lists, best first.

    `pager` holds the page's paging controls. If `among` is given, a list must include one of its elements.
    """
    boxes = outline(document)
    groups = list(content_groups(boxes[document.root]))
    in_groups = {box for group in groups for box in group}
    content = [box for box in boxes.values() if box in in_groups]
    controls = [boxes[control].start for control in pager[:2] + pager[-2:] if control in boxes]
    candidates = []
    for group in groups:
        if among is None or any(box.element in among for box in group):
            for runs in _ways_to_cut(group):
                start, end = runs[0][0].start, runs[-1][-1].start + runs[-1][-1].length
                is_paged = any(abs(place - end) < PAGER_REACH or 0 <= start - place < PAGER_REACH for place in controls)
                weight = _context_weight(runs, is_paged, end - start > FILLS_PAGE * boxes[document.root].length)
                candidates.append((weight and weight * _score(runs), runs, is_paged))
    candidates.sort(key=lambda candidate: -candidate[0])
    for _, runs, is_paged in takewhile(lambda candidate: candidate[0] > LEAST_SCORE, candidates):
        is_announced = runs[0][0].topic in ("companies", "sponsors") or _links_to_companies(runs)
        inner = _entries_in_sections(runs, [other for _, other, _ in candidates], content)
        cards = [[box.element for box in run] for run in _without_other_blocks(inner or _completed_list(runs, content))]
        yield FoundList(cards, is_announced, is_paged, _contact_share(runs) >= SOME)


def _ways_to_cut(group: list[Box]) -> Iterator[list[Run]]:
    """Yields the ways to divide a group into entries: one box each, and each title with the siblings after it."""
    if len({box.parent for box in group}) == len(group) or (group[0].tag == "td" and _is_under_header(group[0].parent)):
        return
    yield [[box] for box in group]
    heads = [box for box in group if box.tag != "td" and _begins_with_title(box)]
    elements = {head.element for head in heads}
    if len(heads) > 1 and mean([head.element.getnext() in elements for head in heads]) < ADJACENT_TITLES:
        yield _runs_from(heads)


def _is_under_header(row: Box | None) -> bool:
    """Whether the box is a row of a table that heads its columns with `th` cells, so that a row is one record."""
    table = next(row.element.iterancestors("table"), None) if row and row.tag == "tr" else None
    return table is not None and len(next(table.iter("tr")).findall("th")) > 1


def _runs_from(heads: list[Box]) -> list[Run]:
    """Returns a run for each of `heads`, which are the first boxes of the entries."""
    siblings = {box.element: box for parent in {head.parent for head in heads} if parent for box in parent.children}
    spans = spans_from([head.element for head in heads])
    return [[siblings[element] for element in span if element in siblings] for span in spans]


def _begins_with_title(box: Box) -> bool:
    """Whether the box's first text is a heading, a term or bold."""
    while box.tag not in TITLE_TAGS and box.children and box.children[0].start == box.start:
        box = box.children[0]
    return box.tag in TITLE_TAGS


def _context_weight(runs: list[Run], is_paged: bool, fills_page: bool) -> float:
    """Returns the factor that a list's heading and pager give its score, which is 0 for a box of news or links."""
    topic = runs[0][0].topic
    weight = TOPIC_WEIGHTS.get(topic, 1) * (BESIDE_PAGER if is_paged else 1)
    if is_paged or topic in ("companies", "sponsors") or _contact_share(runs) >= SOME or _links_to_companies(runs):
        return weight
    return NO_SIGN_OF_COMPANIES * weight if topic == "title" or fills_page else 0


def _score(runs: list[Run]) -> float:
    """Scores a list by its entries' number, content and regularity, wherever on the page it stands."""
    some, with_contacts = sample(runs), _contact_share(runs)
    shapes = [reduce(or_, (box.shape for box in run)) for run in some]
    with_own_link = len({box.href for run in some for box in run[:1]} - {""}) / len(some)
    factors = (
        len(runs) - 1,  # Pairs of boxes are common, and are seldom lists.
        mean([_content_weight(run) for run in some]),
        mean([jaccard(*pair) for pair in pairwise(shapes)]) ** 2,
        max(UNLINKED, with_own_link, with_contacts),
        WITH_CONTACTS**with_contacts,
        WITH_ONE_HEADING ** mean([sum(box.headings for box in run) == 1 or run[0].tag == "dt" for run in some]),
        HOLDS_LIST ** mean([_holds_list(run) for run in some]),
    )
    return math.prod(factors)


def _content_weight(run: Run) -> float:
    """Returns a weight that grows slowly with an entry's text, so that many short entries outweigh a few long ones."""
    length, pieces = sum(box.length for box in run), sum(box.pieces for box in run)
    return math.sqrt(min(length, LONGEST_ENTRY)) * WEIGHT_BY_PIECES[min(pieces, len(WEIGHT_BY_PIECES) - 1)]


def _holds_list(run: Run) -> bool:
    """Whether an entry is mostly linked parts that are built alike, as a row of a grid or a section of a list is."""
    boxes = run
    while len(boxes := [box for box in boxes if box.length]) == 1 or (len(boxes) == 2 and boxes[0].tag in HEADINGS):
        boxes = boxes[-1].children
    # A row's cells are parts of one entry, unless the table is a grid of logos.
    linked = [box for box in boxes if box.href and (box.tag != "td" or box.length == LOGO_LENGTH)]
    alike = max(Counter(box.shape for box in linked).values(), default=0)
    if all(box.pieces > 1 for box in linked):
        return alike >= max(2, MOST * len(boxes))
    return alike >= max(LEAST_IN_SECTION, (1 - RARE) * len(boxes))


def _entries_in_sections(sections: list[Run], candidates: list[list[Run]], content: list[Box]) -> list[Run]:
    """Returns the real entries if the supposed entries (`sections`) are only headings over parts of a list, or else [].

    The real entries are the best of the page's `candidates` that lies inside the sections and has most of their texts.
    A company's card may hold a list too, of its products or its people. Then the card has the legal form, the contact
    or the link to a company's page, and the inner list does not.
    """
    are_companies = _links_to_companies(sections) or any(has_legal_form(_first_text(run[0])) for run in sections)
    if len(sections) > MOST_SECTIONS or are_companies:
        return []
    inside = {element for run in sections for box in run for element in box.element.iter()}
    are_few = len(sections) <= FEW_SECTIONS
    others = (runs for runs in candidates if are_few or (len(runs) > len(sections) and _contact_share(runs) > HALF))
    inner = islice(
        (runs for runs in others if runs is not sections and any(run[0].element in inside for run in runs)),
        2 * MOST_INNER_LISTS,
    )
    for runs in islice((_completed_list(runs, content) for runs in inner if _have_own_names(runs)), MOST_INNER_LISTS):
        if _contact_share(runs) > HALF and len(domains := set(map(_first_domain, runs)) - {""}) > 1:
            is_long = len(domains) > len(sections)
        else:
            is_long = are_few and len(runs) >= LEAST_IN_SECTION * len(sections)
        has_the_contacts = _contact_share(runs) or not _contact_share(sections)
        if is_long and has_the_contacts and _count_pieces(runs) > HALF * _count_pieces(sections):
            return runs
    return []


def _have_own_names(runs: list[Run]) -> bool:
    """Whether most entries begin with a name or a logo that no other has, unlike buttons, cells or addresses."""
    if _is_under_header(runs[0][0]) and _contact_share(runs) > HALF:  # The name may be in any column.
        return True
    names = {text or run[0].href for run in sample(runs) if begins_with_name(text := _first_text(run[0]))}
    return runs[0][0].tag not in ("td", "dd", "br") and len(names) > MOST * len(sample(runs))


def _first_domain(run: Run) -> str:
    """Returns the first domain, other than a social network's, that an entry links to or prints, or ""."""
    hrefs = (link.get("href", "") for box in run for link in box.element.iter("a"))
    hosts = (bare_host(href) for href in hrefs if not pattern("hosts.not_own").search(href))
    printed = pattern("contacts.domain_in_text").findall(" ".join(t for box in run for t in box.element.itertext()))
    return next(filter(None, [*printed, *hosts]), "")


def _count_pieces(runs: list[Run]) -> int:
    """Returns the number of texts and images in the entries."""
    return sum(box.pieces for run in runs for box in run)


def _completed_list(runs: list[Run], content: list[Box]) -> list[Run]:
    """Returns the list's entries plus similar entries elsewhere. `content` holds the main content's boxes."""
    heads = [run[0] for run in runs]
    if all(len(run) == 1 for run in runs):
        # An entry that is alone in its parent is widened to the parent, which often holds the card's buttons.
        while len(parents := dict.fromkeys(head.parent for head in heads if head.parent)) == len(heads) > 1:
            heads = list(parents)
        cards = _with_similar(heads, content)
        # A card that was found in another row has siblings of its own to add.
        return [[box] for box in (_with_similar(cards, content) if len(cards) > len(heads) else cards)]
    if heads[0].tag in HEADINGS:  # An editor may give some headings a class and others none.
        sections = {head.parent for head in heads}
        heads = [box for box in content if box.parent in sections and box.tag == heads[0].tag]
    return _runs_from(heads)


def _with_similar(cards: list[Box], content: list[Box]) -> list[Box]:
    """Returns the cards, in order, with the other boxes that are like them but have another class, row or tier."""
    some, parents, found = sample(cards), {card.parent for card in cards}, set(cards)
    around = {element for parent in parents if parent for element in [parent.element, *parent.element.iterancestors()]}
    tags = [card.shape % 2**TAG_BITS for card in some]
    usual_tags = {shape for shape in tags if tags.count(shape) > 1} or tags
    traits = {
        trait for trait, count in Counter(chain.from_iterable(map(_traits, some))).items() if count > HALF * len(some)
    }
    model = sorted(some, key=lambda card: card.pieces)[len(some) // 2]

    def is_similar(box: Box) -> bool:
        """Whether the box is one more entry. Each tier of sponsors has its own markup, so there any logo counts."""
        if box.topic == model.topic == "sponsors" and box.has_contacts and box.pieces == 1 and "//" in box.href:
            return box.tag != "a" or box.length == LOGO_LENGTH
        if box.parent in parents:
            if box.tag in ("li", "tr") or box.length == model.length == LOGO_LENGTH:
                return box.tag == model.tag
            is_related = bool(box.href or "contacts" not in traits or traits & _traits(box))
        else:
            is_one_card = box.pieces < 2 * model.pieces and _own_and_parent_tags(box) == _own_and_parent_tags(model)
            is_related = box.topic == model.topic and is_one_card and bool(traits & _traits(box))
        return is_related and max(jaccard(box.shape % 2**TAG_BITS, shape) for shape in usual_tags) >= SIMILAR

    covered, similar = set(), []
    for box in content:
        if box.parent in covered:
            covered.add(box)
        elif box in found or (box.element not in around and is_similar(box)):
            covered.add(box)
            similar.append(box)
    return similar or cards


def _without_other_blocks(runs: list[Run]) -> list[Run]:
    """Drops blocks that are built like the list: those under a heading such as "News", and small ones at its ends.

    A block is the entries with one parent. A small one goes only if it lacks the contacts that the others have.
    """
    on_topic = [run for run in runs if (run[0] if len(run) == 1 else run[0].parent or run[0]).topic != "other"]
    runs = on_topic if len(on_topic) > HALF * len(runs) else runs
    blocks = [list(block) for _, block in groupby(runs, lambda run: run[0].parent)]
    most, kept = max(blocks, key=len), []
    for index, block in enumerate(blocks):
        is_small_end = index in (0, len(blocks) - 1) and 1 < len(block) <= SMALL_BLOCK <= HALF * len(most)
        lacks_contacts = is_small_end and _contact_share(block) < HALF and _contact_share(most) > 1 - RARE
        is_prose = lacks_contacts and _count_pieces(block) > len(block)  # Unlinked logos and names stay.
        kept += [] if is_prose else block
    return kept


def _traits(box: Box) -> set[object]:
    """Returns what may tie a box to a list: its classes, its exact shape, its link's folder and having contacts."""
    traits = {*box.classes, box.pieces > 1 and box.shape, url_folder(box.href), box.has_contacts and "contacts"}
    return set(filter(None, traits))


def _own_and_parent_tags(box: Box) -> tuple[str, str]:
    return box.tag, (box.parent or box).tag


def _first_text(box: Box) -> str:
    """Returns the first text inside the box, or "" for a box with only pictures."""
    return next(filter(None, map(squeeze, box.element.itertext())), "")


def _contact_share(runs: list[Run]) -> float:
    """Returns the share of the entries that have a contact or a link to another site."""
    return mean([any(box.has_contacts for box in run) for run in sample(runs)])


def _links_to_companies(runs: list[Run]) -> bool:
    """Whether most entries link to an address such as `/firma/12`."""
    return mean([bool(pattern("markup.company_page").search(fold(run[0].href))) for run in sample(runs)]) > MOST
