"""Computes the pagination model's features: each control's label, markup, URL and neighbours.

No feature is a word, a class name or a host, so the model does not depend on a language or a site. Counts are capped
and shares are rounded, so that the trees cannot memorise one site's exact values.

A control is a link or button that could belong to a pager, and a group is controls that stand side by side. A row holds
one control's features.
"""

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import islice, pairwise
from urllib.parse import unquote

from ....extraction.reading.document import Document, Element
from ....vocabulary import vocabulary
from ..elements import class_and_id, link_url
from .controls import NEAR_ANCESTORS, Control, ControlGroup, group_controls, marks_in, read_label

Features = dict[str, float]
LONGEST_URL = 1000
ANCESTORS = 5  # levels above a control in which class names are read
PAGER_SHARE, OWN_URL_SHARE = 0.7, 0.6  # In the page's own pager most numbers rise, and most URLs resemble the page's.
LARGEST_BOX, MOST_BOX_TEXTS = 200, 400  # children and texts of a box that is searched for the current page's number
MOST_CHANGED_TOKENS = 4  # between the URLs of two pages of one list
# Each control also gets the mean of these features over its group.
AVERAGED = ("near url", "page in url", "shows its number", "no url", "pager named", "year or zero", "new year in url")
BOX_MARKS = ("pager", "page", "widget", "size")
YEARS, MONTH_LENGTHS = range(1991, 2040), range(28, 32)
LINKED_DAYS = 20  # A group with more numbers than this may be a calendar.
PAGE_WORD_REACH, SIZE_WORD_REACH = 24, 10  # characters of a URL before a number that are searched for its name
TOKEN = re.compile(r"\d{1,9}|[^\W\d_]+")
SIZE_WORD = re.compile(r"(?i)size|per_?page|limit")
YEAR = re.compile(r"20[0-3]\d(?:[01]\d)?(?:[0-3]\d)?")


def describe(document: Document, controls: list[Control]) -> list[Features]:
    """Returns the features of each control, in order."""
    here = url_tokens(document.url[:LONGEST_URL])
    declared = declared_neighbours(document)
    groups = group_controls(controls)
    rows = [
        [_label_features(control) | _url_features(control, here, declared) for control in group.controls]
        for group in groups
    ]
    targets: defaultdict[tuple[object, ...], set[str | None]] = defaultdict(set)
    for group, group_rows in zip(groups, rows, strict=True):
        _add_group_features(group, group_rows)
        targets[_group_kind(group)].add(group.controls[0].element.get("href"))
    own_pagers = [bool(first["group is a pager"] and first["group near url"] > OWN_URL_SHARE) for first, *_ in rows]
    has_own_pager = any(own_pagers)
    for group, group_rows, is_own_pager in zip(groups, rows, own_pagers, strict=True):
        # Groups are counted by their targets, so a pager that is repeated below the list counts once.
        page_features = {
            "groups alike": min(len(targets[_group_kind(group)]), 4),
            "pager elsewhere": has_own_pager and not is_own_pager,
        }
        for row in group_rows:
            row |= page_features
    return [row for group_rows in rows for row in group_rows]


def declared_neighbours(document: Document) -> dict[str | None, str]:
    """Maps the URLs in the head's `link` elements to their `rel`, which is "next" or "prev"."""
    links = ((link.get("href"), link.get("rel", "").lower()) for link in document.root.iter("link"))
    return {link_url(document, href): rel for href, rel in links if rel in ("next", "prev")}


def _group_kind(group: ControlGroup) -> tuple[object, ...]:
    """Returns a key that repeated groups share, such as the small pagers of a forum's threads."""
    first = group.controls[0]
    return (
        first.number is None,
        first.words,
        *((node.tag, node.get("class")) for node in _ancestors(first.element, NEAR_ANCESTORS)),
    )


def _ancestors(element: Element, height: int) -> list[Element]:
    return list(islice(element.iterancestors(), height))


def _label_features(control: Control) -> Features:
    """Returns the features of a control's text, its markup and its ancestors' class names."""
    row: Features = {f"word {word}": 1 for word in control.words}
    row |= {f"hint {word}": 1 for word in control.hints}
    row |= {f"mark {mark}": 1 for mark in control.marks}
    for cue in ("next", "previous", "end"):
        row[f"says {cue}"] = (cue in control.words or cue in control.hints) + (cue in control.marks)
    # One ideograph or Hangul syllable counts as three letters.
    row["length"] = sum(3 if letter > "\u2e80" else 1 for letter in control.text if letter.isalpha()) // 6
    row["empty"] = not control.text
    row["button"] = control.element.tag == "button"
    if control.number is not None:
        row["number"] = 1
        row["year or zero"] = control.number in YEARS or control.text.startswith("0")
    for height, node in enumerate(_ancestors(control.element, ANCESTORS)):
        for mark in marks_in(f"{class_and_id(node)} {node.get('aria-label', '')}", BOX_MARKS):
            row.setdefault(f"in {mark}", 2 if height < NEAR_ANCESTORS else 1)
    row["pager named"] = "pager" in control.marks or "in pager" in row
    return row


def _url_features(control: Control, here: list[str], declared: dict[str | None, str]) -> Features:
    """Returns the features of the URL that a control leads to, compared with the page's own URL.

    `here` is the `url_tokens` of the page's URL, and `declared` is the page's `declared_neighbours`.
    """
    if control.url is None:
        href = control.element.get("href")
        script = url_tokens(f"//{href} {control.element.get('onclick')} {control.element.get('data-page')}")
        return {
            "no href": href is None,
            "no url": 1,
            "shows its number": control.number is not None and str(control.number) in script,
            "number in script": any(token.isdecimal() and token != "0" for token in script),
        }
    url = control.url[:LONGEST_URL]
    there = url_tokens(url)
    distance, stated = page_distance(here, there), stated_page(url)
    return {
        "same page": there == here,
        "new year in url": any(YEAR.fullmatch(token) for token in set(there) - set(here)),
        "same host": there[:2] == here[:2],
        "near url": distance is not None,
        "step": 0 if distance is None else max(-2, min(2, distance)),
        "one step on": distance == 1,
        "share of url kept": round(len(set(here) & set(there)) / max(1, len(set(here))), 1),
        "page in url": stated is not None,
        "states its number": stated is not None and control.number in (stated, stated + 1),
        "shows its number": control.number is not None and str(control.number) in there,
        "declared next": declared.get(control.url) == "next",
        "declared previous": declared.get(control.url) == "prev",
    }


def _add_group_features(group: ControlGroup, rows: list[Features]) -> None:
    """Adds to each control's row the features of its group, and its position among the group's page numbers."""
    controls = group.controls
    numbered = [index for index, control in enumerate(controls) if control.number is not None]
    numbers = [control.number for control in controls if control.number is not None]
    current = _current_page(group, rows, numbers)
    shown = sorted({*numbers} if current is None else {*numbers, current})
    rises = [after - before for before, after in pairwise(numbers)]
    number_at = {control.url: control.number for control in controls if control.url and control.number is not None}
    shapes = Counter(_url_shape(control.url) for control in controls if control.url)
    shared: Features = {
        "group size": min(len(controls), 8),
        "group numbers": min(len(numbers), 6),
        "group rises": _share([rise > 0 for rise in rises]),
        "group is consecutive": _share([after - before == 1 for before, after in pairwise(shown)]),
        "group has current": current is not None,
        "group starts at one": 1 in shown,
        "group is a month": len(numbers) > LINKED_DAYS and numbers[-1] in MONTH_LENGTHS,
    }
    for name in AVERAGED:
        shared[f"group {name}"] = _share([bool(row.get(name)) for row in rows])
    shared["group is a pager"] = (
        shared["group rises"] > PAGER_SHARE and shared["group is consecutive"] >= 0.5 and not shared["group is a month"]
    )
    for name in ("says next", "says previous", "says end"):
        shared[f"group {name}"] = any(row[name] for row in rows)
    forward = [index for index, row in enumerate(rows) if _points(row, "next", "right")]
    back = [index for index, row in enumerate(rows) if _points(row, "previous", "left")]
    for index, (control, row) in enumerate(zip(controls, rows, strict=True)):
        row |= shared
        row["same shape"] = bool(control.url) and shapes[_url_shape(control.url or "")] > 1
        if control.number is not None:
            row["is current"] = control.number == current
            row["follows current"] = control.number - 1 == current
            row["in sequence"] = control.number - 1 in shown or control.number + 1 in shown
            continue
        if numbered:
            row["after numbers"] = max(0, min(3, index - numbered[-1]))
            row["before numbers"] = max(0, min(3, numbered[0] - index))
            row["among numbers"] = numbered[0] < index < numbered[-1]
        if (same_url_number := number_at.get(control.url or "")) is not None and current is not None:
            row["pages ahead"] = max(-2, min(2, same_url_number - current))
        row["leads on by one"] = row.get("pages ahead") == 1 or bool(row.get("one step on") or row.get("declared next"))
        # Of two arrows that point the same way, the outer one leads to the end.
        row["points forward"], row["points back"] = _points(row, "next", "right"), _points(row, "previous", "left")
        row["outer arrow"] = (row["points forward"] and index > forward[0]) or (row["points back"] and index < back[-1])
        row["inner arrow"] = (row["points forward"] and index < forward[-1]) or (row["points back"] and index > back[0])


def _points(row: Features, cue: str, side: str) -> bool:
    """Whether a control's text or markup says `cue` ("next", "previous") or is an arrow to `side` ("right", "left")."""
    return any(row.get(name) for name in (f"says {cue}", f"word {side}", f"word double_{side}", f"mark {side}"))


def _current_page(group: ControlGroup, rows: list[Features], numbers: list[int]) -> int | None:
    """Returns the current page's number in a group whose controls show `numbers`, or None if it is unknown.

    It is the number that is marked as current or links to this page, or else an unlinked number next to a linked one.
    """
    pairs = zip(group.controls, rows, strict=True)
    marked = {control.number for control, row in pairs if row.get("mark current") or row.get("same page")} - {None}
    if len(marked) == 1:
        return marked.pop()
    box = group.box if group.box is not None else group.controls[0].element.getparent()
    if numbers and box is not None and len(box) < LARGEST_BOX:
        linked = set(numbers)
        for text in islice(box.itertext(), MOST_BOX_TEXTS):
            number = read_label(text.strip())[0] if len(text.strip()) < 8 else None
            if number is not None and number not in linked and linked & {number - 1, number + 1}:
                return number
    return None


def _share(truths: list[bool]) -> float:
    """Returns the share of true values, rounded to one decimal place."""
    return round(sum(truths) / len(truths), 1) if truths else 0


def url_tokens(url: str) -> list[str]:
    """Splits a URL into its words and numbers, without the scheme and `www.`."""
    return TOKEN.findall(unquote(url).partition("//")[2].lower().removeprefix("www."))


def _url_shape(url: str) -> str:
    """Returns a key that URLs share if they differ only in their numbers."""
    return re.sub(r"\d+", "0", url)


def stated_page(url: str) -> int | None:
    """Returns the page number or offset that follows a word such as `page` in the URL."""
    for found in reversed(list(re.finditer(r"\d{1,9}", url))):
        before = url[: found.start()]
        if _page_word().search(before[-PAGE_WORD_REACH:]) and not SIZE_WORD.search(before[-SIZE_WORD_REACH:]):
            return int(found[0])
    return None


def page_distance(here: list[str], there: list[str]) -> int | None:
    """Returns how many pages `there` lies after `here`, or None if the URLs differ in much besides a number.

    Both URLs are given as their `url_tokens`. A URL with no number counts as page 1.
    """
    if len(here) == len(there):
        changed = [(old, new) for old, new in zip(here, there, strict=True) if old != new]
        if len(changed) == 1 and changed[0][0].isdecimal() and changed[0][1].isdecimal():
            return int(changed[0][1]) - int(changed[0][0])
    gone, added = _tokens_not_in(here, there), _tokens_not_in(there, here)
    old, new = ([int(token) for token in tokens if token.isdecimal()] for tokens in (gone, added))
    if len(old) <= 1 and len(new) <= 1 and (old or new) and len(gone) + len(added) <= MOST_CHANGED_TOKENS:
        return (new[0] if new else 1) - (old[0] if old else 1)
    return None


def _tokens_not_in(tokens: list[str], others: list[str]) -> list[str]:
    """Returns the tokens that are left after each of `others` has cancelled one equal token."""
    return list((Counter(tokens) - Counter(others)).elements())


@cache
def _page_word() -> re.Pattern[str]:
    """Returns the pattern for a word such as `page` that precedes a page number in a URL."""
    return re.compile(vocabulary("pagination", __package__)["url"]["page"], re.IGNORECASE)
