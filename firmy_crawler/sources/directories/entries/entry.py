"""What is known of one entry of a list."""

from dataclasses import dataclass, field

from ..recognition.siblings import EntryElements
from .pieces import Piece


@dataclass(slots=True)
class Entry:
    elements: EntryElements = field(repr=False)
    name: str
    text: str
    link: str | None = None  # to its page in the directory
    website: str | None = None
    other_hosts: list[str] = field(default_factory=list)  # that it links to or prints, and that may be its own
    pieces: list[Piece] = field(default_factory=list, repr=False)
    title: Piece | None = field(default=None, repr=False)  # which holds the name
    selected: dict[str, list[str]] = field(default_factory=dict)  # by the wrapper
