"""How far a walk has come. All of it is plain data, since it is the run's checkpoint."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class ListProgress:
    """One list, and how far it has been read."""

    url: str
    start: int  # which of the run's start URLs it belongs to
    next: str | None
    pages: int = 0
    found: int = 0
    total: int | None = None  # of entries, as announced
    gaps: int = 0  # unread pages in a row
    below: list[str] = field(default_factory=list)  # its subcategories
    parts: list[str] = field(default_factory=list)  # the same list by place
    letters: list[str] = field(default_factory=list)
    is_letter: bool = False
    is_part: bool = False
    is_sum: bool = False  # stands after the lists that one was divided into, and adds up what they gave
    is_linked: bool = False  # `next` is a link's address, and no guess
    spare: str | None = None  # the page after `next`
    shows_more: bool = False  # the last page's pager shows a later one
    first_page: int = 0  # fingerprints of the entries
    last_page: int = 0
    frame: list[int] = field(default_factory=list)  # fingerprints of the lines around the list

    @property
    def is_whole(self) -> bool:
        return self.total is not None and self.found >= self.total and not self.shows_more

    @property
    def promises_more(self) -> bool:
        """A bare "next" is no promise, since some lists have one on every page."""
        return self.shows_more or (self.total is not None and self.found < self.total)
