"""Computes the pagination model's features from each control's label, markup, URL and neighbours.

A control is a link or button that could belong to a pager, and a group is controls that stand side by side. No feature
is a word, a class name or a host. Counts are capped and shares rounded, so that the trees cannot memorise one site.
"""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise
from urllib.parse import unquote

from ...extraction.reading.document import Document
from .elements import class_and_id, common_ancestor, mean
from .pager_controls import LONGEST_LABEL, NEAR_ANCESTORS, VOCABULARY, Control, marks_in, read_label

LONGEST_URL = 1000
ANCESTORS, GROUP_HEIGHT = 5, 4  # levels above a control in which class names, and its neighbours, are looked for
MOST_TEXTS, LONGEST_NUMBER_LABEL = 60, 7  # limit the texts that are read of the element around a group
PAGER_SHARE, OWN_URL_SHARE = 0.7, 0.6  # In the page's own pager most numbers rise, and most URLs resemble the page's.
MOST_CHANGED_TOKENS = 4  # between the URLs of two pages of one list
GROUP_SIZE_CAP, NUMBERS_CAP, ALIKE_CAP, PAGES_CAP, PLACES_CAP = 8, 6, 4, 2, 3
LENGTH_UNIT, IDEOGRAPH_LETTERS = 6, 3  # A label's length is counted in sixes of letters, and an ideograph is three.
LINKED_DAYS, MONTH_LENGTHS = 20, range(28, 32)  # A group with more numbers that ends on such a day is a calendar.
AVERAGED = ("near url", "page in url", "shows its number", "no url", "pager named", "new year in url")
TOKEN = re.compile(r"\d{1,9}|[^\W\d_]+")
PAGE_NUMBER = re.compile(VOCABULARY["url"]["page"], re.IGNORECASE)
YEAR = re.compile(r"20[0-3]\d(?:[01]\d)?(?:[0-3]\d)?")


def set_features(document: Document, controls: list[Control]) -> None:
    """Sets the `features` of each of a page's controls."""
    here = url_tokens(document.url)
    groups: list[list[Control]] = []
    for control in controls:
        control.features = _label_features(control) | _url_features(control, here)
        if not groups or not _are_neighbours(groups[-1][-1], control):
            groups.append([])
        groups[-1].append(control)
    # Groups are counted by their targets, so a pager that is repeated below the list counts once.
    targets = defaultdict(set)
    for group in groups:
        _add_group_features(group)
        targets[_group_kind(group[0])].add(group[0].element.get("href"))
    has_own_pager = any(control.features["own pager"] for control in controls)
    for group in groups:
        alike = min(len(targets[_group_kind(group[0])]), ALIKE_CAP)
        for control in group:
            control.features["groups alike"] = alike
            control.features["pager elsewhere"] = has_own_pager and not control.features["own pager"]


def _are_neighbours(before: Control, after: Control) -> bool:
    """Whether two controls have at most one link between them, and share a near ancestor that holds no sentences."""
    if after.position - before.position > 2:
        return False
    above = list(islice(before.element.iterancestors(), GROUP_HEIGHT))
    box = next((node for node in islice(after.element.iterancestors(), GROUP_HEIGHT) if node in above), None)
    if box is None or box is above[0] is after.element.getparent():
        return box is not None
    return all(len(text.strip()) < LONGEST_LABEL for text in islice(box.itertext(), MOST_TEXTS))


def _group_kind(first: Control) -> tuple[object, ...]:
    """Returns a key that repeated groups share, such as a forum's small pagers, given a group's first control."""
    ancestors = islice(first.element.iterancestors(), NEAR_ANCESTORS)
    return first.number is None, first.words, *((node.tag, node.get("class")) for node in ancestors)


def _label_features(control: Control) -> dict[str, float]:
    """Returns the features of a control's text, its markup and its ancestors' class names."""
    row: dict[str, float] = {"number": control.number is not None, "empty": not control.text}
    for kind, names in (("word", control.words), ("hint", control.hints), ("mark", control.marks)):
        row |= {f"{kind} {name}": 1 for name in names}
    for cue in ("next", "previous", "end"):
        row[f"says {cue}"] = (cue in control.words or cue in control.hints) + (cue in control.marks)
    letters = sum(IDEOGRAPH_LETTERS if letter > "\u2e80" else 1 for letter in control.text if letter.isalpha())
    row["length"] = letters // LENGTH_UNIT
    for height, node in enumerate(islice(control.element.iterancestors(), ANCESTORS)):
        for mark in marks_in(f"{class_and_id(node)} {node.get('aria-label', '')}") & {"pager", "page", "widget"}:
            row.setdefault(f"in {mark}", 2 if height < NEAR_ANCESTORS else 1)
    row["pager named"] = "pager" in control.marks or "in pager" in row
    return row


def _url_features(control: Control, here: list[str]) -> dict[str, float]:
    """Returns the features of a control's URL or script. `here` is the `url_tokens` of the page's own URL."""
    if control.url is None:
        href = control.element.get("href")
        script = url_tokens(f"//{href} {control.element.get('onclick')} {control.element.get('data-page')}")
        return {
            "no href": href is None,
            "no url": 1,
            "shows its number": control.number is not None and str(control.number) in script,
            "number in script": any(token.isdecimal() and token != "0" for token in script),
        }
    there = url_tokens(control.url)
    distance, stated = page_distance(here, there), stated_page(control.url)
    return {
        "same page": there == here,
        "new year in url": any(YEAR.fullmatch(token) for token in set(there) - set(here)),
        "same host": there[:2] == here[:2],
        "near url": distance is not None,
        "step": max(-PAGES_CAP, min(PAGES_CAP, distance or 0)),
        "one step on": distance == 1,
        "share of url kept": round(len(set(here) & set(there)) / max(1, len(set(here))), 1),
        "page in url": stated is not None,
        "states its number": stated is not None and control.number in (stated, stated + 1),
        "shows its number": control.number is not None and str(control.number) in there,
    }


def _add_group_features(group: list[Control]) -> None:
    """Adds to each control's features those of its group, and its position among the group's page numbers."""
    rows = [control.features for control in group]
    numbered = [index for index, control in enumerate(group) if control.number is not None]
    numbers = [control.number for control in group if control.number is not None]
    current = _current_page(group, set(numbers))
    shown = sorted({*numbers} if current is None else {*numbers, current})
    rising = round(mean([after > before for before, after in pairwise(numbers)]), 1)
    consecutive = round(mean([after - before == 1 for before, after in pairwise(shown)]), 1)
    is_month = len(numbers) > LINKED_DAYS and numbers[-1] in MONTH_LENGTHS
    shared = {f"group {name}": round(mean([bool(row.get(name)) for row in rows]), 1) for name in AVERAGED}
    shared |= {f"group says {cue}": any(row[f"says {cue}"] for row in rows) for cue in ("next", "previous", "end")}
    shared |= {
        "group size": min(len(group), GROUP_SIZE_CAP),
        "group numbers": min(len(numbers), NUMBERS_CAP),
        "group rises": rising,
        "group is consecutive": consecutive,
        "group has current": current is not None,
        "group starts at one": 1 in shown,
        "group is a pager": rising > PAGER_SHARE and consecutive >= 0.5 and not is_month,
    }
    shared["own pager"] = shared["group is a pager"] and shared["group near url"] > OWN_URL_SHARE
    number_at = {control.url: control.number for control in group if control.url and control.number is not None}
    url_shapes = [re.sub(r"\d+", "0", control.url or "") for control in group]
    shape_counts = Counter(filter(None, url_shapes))
    forward = [index for index, row in enumerate(rows) if _points(row, "next", "right")]
    back = [index for index, row in enumerate(rows) if _points(row, "previous", "left")]
    for index, (control, row) in enumerate(zip(group, rows, strict=True)):
        row |= shared
        row["same shape"] = shape_counts[url_shapes[index]] > 1
        if control.number is not None:
            row["is current"], row["follows current"] = control.number == current, control.number - 1 == current
            row["in sequence"] = control.number - 1 in shown or control.number + 1 in shown
            continue
        if numbered:
            row["after numbers"] = max(0, min(PLACES_CAP, index - numbered[-1]))
            row["before numbers"] = max(0, min(PLACES_CAP, numbered[0] - index))
        if control.url in number_at and current is not None:
            row["pages ahead"] = max(-PAGES_CAP, min(PAGES_CAP, number_at[control.url] - current))
        row["leads on by one"] = 1 in (row.get("pages ahead"), row.get("step"))
        row["points forward"], row["points back"] = index in forward, index in back
        # Of two arrows that point the same way, the outer one leads to the first or the last page.
        row["outer arrow"] = index in forward[1:] or index in back[:-1]


def _points(row: dict[str, float], cue: str, side: str) -> bool:
    """Whether a control's text or markup says `cue` ("next", "previous") or is an arrow to `side` ("right", "left")."""
    return any(row.get(name) for name in (f"says {cue}", f"word {side}", f"word double_{side}", f"mark {side}"))


def _current_page(group: list[Control], linked: set[int]) -> int | None:
    """Returns the number marked as the current page's, or else an unlinked number next to one of `linked`, or None."""
    marked = {each.number for each in group if "current" in each.marks or each.features.get("same page")} - {None}
    if len(marked) == 1:
        return marked.pop()
    texts = islice(common_ancestor(group[0].element, group[-1].element).itertext(), MOST_TEXTS) if linked else ()
    for number, _ in (read_label(text.strip()) for text in texts if len(text.strip()) <= LONGEST_NUMBER_LABEL):
        if number is not None and number not in linked and linked & {number - 1, number + 1}:
            return number
    return None


def url_tokens(url: str) -> list[str]:
    """Splits a URL into its words and numbers, without the scheme and `www.`."""
    return TOKEN.findall(unquote(url[:LONGEST_URL]).partition("//")[2].lower().removeprefix("www."))


def stated_page(url: str) -> int | None:
    """Returns the last page number or offset that follows a word such as `page` in the URL."""
    numbers = PAGE_NUMBER.findall(url[:LONGEST_URL])
    return int(numbers[-1]) if numbers else None


def page_distance(here: list[str], there: list[str]) -> int | None:
    """Returns how many pages `there` lies after `here`, or None if these `url_tokens` differ in much but a number."""
    if len(here) == len(there):
        changed = [(old, new) for old, new in zip(here, there, strict=True) if old != new]
        if len(changed) == 1 and all(map(str.isdecimal, changed[0])):
            return int(changed[0][1]) - int(changed[0][0])
    gone, added = Counter(here) - Counter(there), Counter(there) - Counter(here)
    old, new = ([int(token) for token in tokens.elements() if token.isdecimal()] for tokens in (gone, added))
    if len(old) <= 1 and len(new) <= 1 and (old or new) and gone.total() + added.total() <= MOST_CHANGED_TOKENS:
        return (new[0] if new else 1) - (old[0] if old else 1)  # A URL with no number is page 1.
    return None
