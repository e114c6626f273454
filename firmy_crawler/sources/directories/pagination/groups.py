"""Gathers neighbouring controls, so that each can be judged together with the others."""

from dataclasses import dataclass, field
from itertools import islice

from ....extraction.reading.document import Element
from .controls import Control


@dataclass(slots=True)
class ControlGroup:
    """Controls that stand side by side in one small part of the tree: a pager, or something that looks like one."""

    controls: list[Control] = field(default_factory=list)
    box: Element | None = None  # the smallest element that holds them all


def group_controls(controls: list[Control]) -> list[ControlGroup]:
    groups: list[ControlGroup] = []
    for control in controls:
        if groups and (box := _shared_box(groups[-1].controls[-1], control)) is not None:
            group = groups[-1]
            if group.box is None or box in group.box.iterancestors():
                group.box = box
        else:
            groups.append(ControlGroup())
        groups[-1].controls.append(control)
    return groups


def _shared_box(before: Control, after: Control) -> Element | None:
    if after.position - before.position > 2:
        return None
    above = list(islice(before.element.iterancestors(), 4))
    for box in islice(after.element.iterancestors(), 4):
        if box in above:
            is_small = box is above[0] is after.element.getparent() or _is_terse(box)
            return box if is_small else None
    return None


def _is_terse(box: Element) -> bool:
    """A pager has no sentences in it."""
    return all(len(text.strip()) < 40 for text in islice(box.itertext(), 60))
