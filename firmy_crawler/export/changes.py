"""Defines a change between two runs, and the table that lists changes beside the user's own columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..languages import LANGUAGES, titles_of, words_in
from ..sources.lists.headers import BARE_LIST
from .cells import one_line, without_controls, writer_of
from .tables import CLASH_PREFIX

Cells = Mapping[str, str] | None  # a row of the user's list


class Change(NamedTuple):
    """One line of the table of changes, with the old and the new value as text."""

    change: Literal["new", "gone", "changed", "unreachable"]
    id: str
    name: str
    field: str = ""
    old: str = ""
    new: str = ""


@dataclass(frozen=True, slots=True)
class News:
    """What has happened to one row's company since the previous run of its list."""

    changes: Sequence[Change]
    old_doubts: Collection[tuple[str, str]]  # the field and kind of each doubt that the earlier run had too
    gone: Sequence[tuple[Change, Cells]] = ()  # the companies that have no row any more; the first row carries them
    notes: Sequence[str] = ()  # which run the changes are since, and why they may be incomplete


class ChangeTable:
    """Lays out a table of changes: the change's columns in fixed places, for scripts, and then the user's own."""

    def __init__(self, own: Sequence[str], language: str) -> None:
        """Builds the header. `own` has the headers of the user's list, which get a prefix if they clash with ours."""
        self.own = [] if list(own) == [BARE_LIST] else own  # a bare list of sites would only repeat the ids
        self._language = language
        self.header = [words_in(language)["changes"][name] for name in Change._fields]
        for title in map(without_controls, self.own):
            while title in self.header:
                title = CLASH_PREFIX + title
            self.header.append(title)

    def row(self, change: Change, cells: Cells) -> list[str]:
        """Returns the texts of one line: the change in the table's language, and then the user's cells."""
        language = self._language
        if language != "en":  # English tables keep the codes
            write = writer_of(change.field, language)
            old, new = (write(self._days_translated(change.field, text)) for text in (change.old, change.new))
            kind, field = words_in(language)["values"]["change"][change.change], titles_of(change.field, language)[0]
            change = Change(kind, change.id, change.name, field, old, new)
        return [*map(one_line, change), *(without_controls((cells or {}).get(title, "")) for title in self.own)]

    def _days_translated(self, field: str, text: str) -> str:
        """Returns opening hours with the days in the table's language, and any other text as it is."""
        if field == "opening_hours":
            for english, day in zip(words_in("en")["days"], words_in(self._language)["days"], strict=True):
                text = text.replace(english, day)
        return text


def is_change_table(header: Sequence[str]) -> bool:
    """Returns whether the header is that of a table of changes, in either language."""
    titles = (words_in(language)["changes"] for language in LANGUAGES)
    return any({words[name] for name in ("change", "field", "old", "new")} <= set(header) for words in titles)
