"""Describes each control by its label, markup, URL and neighbours, in terms that no language or site owns."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from ....extraction.reading.document import Document, Element
from ..elements import link_url, names_of
from .controls import Control, marks_in, read_label
from .groups import ControlGroup, group_controls
from .page_numbers import stated_page, step, url_shape, url_tokens
from .surroundings import surroundings

Features = dict[str, float]
LONGEST_URL = 1000
ANCESTORS = 5
AVERAGED = ("near url", "page in url", "shows its number", "no url", "pager named", "year or zero", "new year in url")
BOX_MARKS = ("pager", "page", "widget", "size", "menu")
SIZE = re.compile(r"limit|(page)?size|per(page)?|count|rows")
YEAR = re.compile(r"20[0-3]\d(?:[01]\d)?(?:[0-3]\d)?")


def describe(document: Document, controls: list[Control]) -> list[Features]:
    here = url_tokens(document.url[:LONGEST_URL])
    declared = declared_neighbours(document)
    groups = group_controls(controls)
    rows = [[_own(control) | _target(control, here, declared) for control in group.controls] for group in groups]
    targets: defaultdict[tuple[object, ...], set[str | None]] = defaultdict(set)
    for group, group_rows in zip(groups, rows, strict=True):
        _add_neighbours(group, group_rows)
        if len(group_rows) > 1 or group_rows[0]["says next"] or group_rows[0]["says previous"]:
            box = group.controls[0].element if group.box is None else group.box
            around = surroundings(group.controls[0].element, box, group_rows)
            for row in group_rows:
                row |= around
        targets[_kind(group)].add(group.controls[0].element.get("href"))
    own_pagers = [bool(first["group is a pager"] and first["group near url"] > 0.6) for first, *_ in rows]
    has_own_pager = any(own_pagers)
    for group, group_rows, is_own_pager in zip(groups, rows, own_pagers, strict=True):
        # A pager repeated above and below the list leads to the same pages twice, unlike those of a forum's threads.
        rivalry = {
            "groups alike": min(len(targets[_kind(group)]), 4),
            "pager elsewhere": has_own_pager and not is_own_pager,
        }
        for row in group_rows:
            row |= rivalry
    return [row for group_rows in rows for row in group_rows]


def declared_neighbours(document: Document) -> dict[str | None, str]:
    """The URLs that the page's head calls `next` and `prev`."""
    links = ((link.get("href"), link.get("rel", "").lower()) for link in document.root.iter("link"))
    return {link_url(document, href): rel for href, rel in links if rel in ("next", "prev")}


def _kind(group: ControlGroup) -> tuple[object, ...]:
    """The same for the little pagers that a forum has on each thread, and for each card's "more" link."""
    first = group.controls[0]
    return first.number is None, first.words, *((node.tag, node.get("class")) for node in _lineage(first.element, 3))


def _lineage(element: Element, height: int) -> list[Element]:
    return list(islice(element.iterancestors(), height))


def _own(control: Control) -> Features:
    row: Features = {f"word {word}": 1 for word in control.words}
    row |= {f"hint {word}": 1 for word in control.hints}
    row |= {f"mark {mark}": 1 for mark in control.marks}
    for cue in ("next", "previous", "end", "pause"):
        row[f"says {cue}"] = (cue in control.words or cue in control.hints) + (cue in control.marks)
    # In characters of an alphabet: one ideograph or Hangul syllable says as much as three letters.
    row["length"] = sum(3 if letter > "\u2e80" else 1 for letter in control.text if letter.isalpha()) // 6
    row["empty"] = not control.text
    row["button"] = control.element.tag == "button"
    if control.number is not None:
        row["number"] = 1
        row["year or zero"] = 1990 < control.number < 2040 or control.text.startswith("0")
    for height, node in enumerate(_lineage(control.element, ANCESTORS)):
        for mark in marks_in(f"{names_of(node)} {node.get('aria-label', '')}", BOX_MARKS):
            row.setdefault(f"in {mark}", 2 if height < 3 else 1)
    row["pager named"] = "pager" in control.marks or "in pager" in row
    return row


def _target(control: Control, here: list[str], declared: dict[str | None, str]) -> Features:
    if control.url is None:
        href = control.element.get("href")
        script = url_tokens(f"//{href} {control.element.get('onclick')} {control.element.get('data-page')}")
        return {
            "no href": href is None,
            "no url": 1,
            "anchor": href is not None and len(href) > 1 and href[0] == "#",
            "shows its number": control.number is not None and str(control.number) in script,
            "number in script": any(token.isdecimal() and token != "0" for token in script),
        }
    url = control.url[:LONGEST_URL]
    there = url_tokens(url)
    distance, stated = step(here, there), stated_page(url)
    return {
        "same page": there == here,
        "new year in url": any(YEAR.fullmatch(token) for token in set(there) - set(here)),
        "same host": there[:2] == here[:2],
        "near url": distance is not None,
        "step": 0 if distance is None else max(-2, min(2, distance)),
        "one step on": distance == 1,
        "keeps url": round(len(set(here) & set(there)) / max(1, len(set(here))), 1),
        "size in url": stated is None and any(SIZE.fullmatch(token) for token in set(there) - set(here)),
        "page in url": stated is not None,
        "states its number": stated is not None and control.number in (stated, stated + 1),
        "shows its number": control.number is not None and str(control.number) in there,
        "declared next": declared.get(control.url) == "next",
        "declared previous": declared.get(control.url) == "prev",
    }


def _add_neighbours(group: ControlGroup, rows: list[Features]) -> None:
    controls = group.controls
    numbered = [index for index, control in enumerate(controls) if control.number is not None]
    numbers = [control.number for control in controls if control.number is not None]
    current = _current_page(group, rows, numbers)
    shown = sorted({*numbers} if current is None else {*numbers, current})
    rises = [after - before for before, after in pairwise(numbers)]
    number_at = {control.url: control.number for control in controls if control.url and control.number is not None}
    shapes = Counter(url_shape(control.url) for control in controls if control.url)
    shared: Features = {
        "group size": min(len(controls), 8),
        "group numbers": min(len(numbers), 6),
        "group rises": _share([rise > 0 for rise in rises]),
        "group counts": _share([after - before == 1 for before, after in pairwise(shown)]),
        "group has current": current is not None,
        "group starts at one": 1 in shown,
        "group is a month": numbers[-1:] in ([28], [29], [30], [31]) and len(numbers) > 20,
    }
    for name in AVERAGED:
        shared[f"group {name}"] = _share([bool(row.get(name)) for row in rows])
    shared["group is a pager"] = (
        shared["group rises"] > 0.7 and shared["group counts"] >= 0.5 and not shared["group is a month"]
    )
    for name in ("says next", "says previous", "says end"):
        shared[f"group {name}"] = any(row[name] for row in rows)
    onward = [index for index, row in enumerate(rows) if _points(row, "next", "right")]
    back = [index for index, row in enumerate(rows) if _points(row, "previous", "left")]
    for index, (control, row) in enumerate(zip(controls, rows, strict=True)):
        row |= shared
        row["same shape"] = bool(control.url) and shapes[url_shape(control.url or "")] > 1
        if control.number is not None:
            row["is current"] = control.number == current
            row["follows current"] = control.number - 1 == current
            row["in sequence"] = control.number - 1 in shown or control.number + 1 in shown
            continue
        if numbered:
            row["after numbers"] = max(0, min(3, index - numbered[-1]))
            row["before numbers"] = max(0, min(3, numbered[0] - index))
            row["among numbers"] = numbered[0] < index < numbered[-1]
        if (twin := number_at.get(control.url or "")) is not None and current is not None:
            row["twin"] = max(-2, min(2, twin - current))
        row["leads on by one"] = row.get("twin") == 1 or bool(row.get("one step on") or row.get("declared next"))
        # Of two arrows that point the same way, the outer one leads to the end.
        row["points on"], row["points back"] = _points(row, "next", "right"), _points(row, "previous", "left")
        row["outer arrow"] = (row["points on"] and index > onward[0]) or (row["points back"] and index < back[-1])
        row["inner arrow"] = (row["points on"] and index < onward[-1]) or (row["points back"] and index > back[0])


def _points(row: Features, cue: str, side: str) -> bool:
    return any(row.get(name) for name in (f"says {cue}", f"word {side}", f"word double_{side}", f"mark {side}"))


def _current_page(group: ControlGroup, rows: list[Features], numbers: list[int]) -> int | None:
    """The one number that is marked or leads to this very page, or else the one that is no link."""
    pairs = zip(group.controls, rows, strict=True)
    marked = {control.number for control, row in pairs if row.get("mark current") or row.get("same page")} - {None}
    if len(marked) == 1:
        return marked.pop()
    box = group.box if group.box is not None else group.controls[0].element.getparent()
    if numbers and box is not None and len(box) < 200:
        linked = set(numbers)
        for text in islice(box.itertext(), 400):
            number = read_label(text.strip())[0] if len(text.strip()) < 8 else None
            if number is not None and number not in linked and linked & {number - 1, number + 1}:
                return number
    return None


def _share(truths: list[bool]) -> float:
    return round(sum(truths) / len(truths), 1) if truths else 0
