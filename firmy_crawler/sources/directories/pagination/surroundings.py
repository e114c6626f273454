"""Describes what stands around a group of controls. A pager follows a list, and a slider's controls its pictures."""

import math
from itertools import islice

from ....extraction.reading.document import Element
from ..elements import names_of
from .controls import marks_in

LEVELS = 4  # above the group, in which its list or its slides are looked for
MOST_ELEMENTS = 150
CAPTION = 25  # characters of text for each picture, up to which they are slides rather than cards


def surroundings(first: Element, box: Element, rows: list[dict[str, float]]) -> dict[str, float]:
    """For a group's first control, the smallest element around the group, and each control's own description."""
    found: dict[str, float] = {"in week": _is_in_week(first)}
    # Addresses that count pages settle the matter, even under a gallery.
    row = rows[0]
    is_counting = row["group near url"] >= 0.3 and (row["group shows its number"] >= 0.3 or row.get("keeps url") == 1)
    if not is_counting and row["group page in url"] < 0.3:
        found |= _beside(box)
        is_named = any(row.get("mark widget") or row.get("mark switch") or row.get("in widget") == 2 for row in rows)
        signs = (
            is_named,
            any(row["says pause"] for row in rows),
            found.get("slides beside"),
            found.get("widget beside"),
        )
        found["slider signs"] = sum(map(bool, signs))
    return found


def _beside(box: Element) -> dict[str, float]:
    for level in [box, *islice(box.iterancestors(), LEVELS - 1)]:
        beside = [*islice(level.itersiblings(preceding=True), 6), *islice(level.itersiblings(), 2)]
        pictures = length = 0
        for element in islice((inner for outer in beside for inner in outer.iter()), MOST_ELEMENTS):
            pictures += element.tag == "img"
            length += len((element.text or "").strip()) if element.tag not in ("script", "style") else 0
        if pictures > 1 or length > 60:
            return {
                "text beside": min(3, int(math.log(1 + length / 20, 3))),
                "slides beside": pictures > 1 and length < CAPTION * pictures,
                "widget beside": any(marks_in(names_of(element), ("widget",)) for element in beside),
            }
    return {}


def _is_in_week(control: Element) -> bool:
    """As a day or a month's arrow in a calendar is."""
    table = next((node for node in islice(control.iterancestors(), 5) if node.tag == "table"), None)
    return table is not None and sum(len(row) == 7 for row in islice(table.iter("tr"), 8)) > 3
