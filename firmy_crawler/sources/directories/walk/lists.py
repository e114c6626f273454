"""Walks a directory's lists, one after another, and checks that each gave what it announced."""

import logging
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any, Protocol

from ....errors import FirmyError
from ....items import Lead
from ....messages import Message
from .pages import DirectoryPages
from .paging import NEARLY_COMPLETE, Divisions, Paging, WalkOptions
from .progress import ListProgress

logger = logging.getLogger(__name__)


class Discovery(Protocol):
    """What a walk needs from its spider."""

    resumed: Any  # the last state that an earlier process passed to `checkpoint`

    def checkpoint(self, state: Any) -> None: ...

    def mark_incomplete(self, reason: str) -> None: ...


async def walk_lists(
    starts: list[str], pages: DirectoryPages, divisions: Divisions, options: WalkOptions, run: Discovery
) -> AsyncIterator[Lead]:
    """Yields a company to crawl for each entry of the lists at `starts`, and saves a checkpoint after each page.

    `divisions` returns the URLs of a list's subcategories and of its parts by place. They are read if the list gives
    fewer entries than it announced. Subcategories are also read if it announces none and has at most one page.
    """
    paging = Paging(pages, divisions, options, has_one_start=len(starts) == 1)
    todo = [ListProgress(url, index, url) for index, url in enumerate(starts)]
    if state := run.resumed:
        todo, paging.pages_read = [ListProgress(**saved) for saved in state["todo"]], dict(state["pages"])
        pages.reader.recall(state.get("learnt"))
    is_marked = False
    while todo:
        if todo[0].next and paging.is_within_limit(todo[0]):
            async for lead in paging.read_next(todo[0]):
                yield lead
        else:
            finished = todo.pop(0)
            enclosing = next((progress for progress in todo if progress.is_sum), None)
            todo[:0] = _lists_to_read_after(finished, enclosing, paging)
            paging.start_new_list()
        if paging.gaps.first and not is_marked:
            is_marked = True
            run.mark_incomplete(paging.gaps.first)
        progress = {"todo": list(map(asdict, todo)), "pages": list(paging.pages_read.items())}
        run.checkpoint(progress | {"learnt": pages.reader.memory()})
    if paging.gaps.first and not paging.pages_read:
        raise FirmyError(paging.gaps.first)
    for note, count in (+paging.entries.notes).items():
        logger.warning("%d of the directory's detail pages %s.", count, note)


def _lists_to_read_after(done: ListProgress, enclosing: ListProgress | None, paging: Paging) -> list[ListProgress]:
    """Returns the sublists, by initial letter, place or subcategory, that hold the rest of the finished list `done`.

    If there are none and it gave fewer entries than it announced, the run is marked incomplete. `enclosing` adds up the
    entries of the larger list that this one is a part of.
    """
    if not paging.is_within_limit(done):
        if done.next or done.letters or done.promises_more:
            paging.gaps.note(Message("directory.page_limit", url=done.url))
        return []
    if enclosing and done.total == enclosing.total:  # Each letter's page may show the whole list's total.
        done.total = None
    following = [ListProgress(url, done.start, url, is_letter=True, frame=done.frame) for url in done.letters]
    is_short = done.total is not None and done.found < done.total * NEARLY_COMPLETE
    if is_short and done.found and done.parts:
        following += [ListProgress(url, done.start, url, is_part=True) for url in done.parts]
    elif is_short or (done.total is None and done.pages <= 1):
        following += [ListProgress(url, done.start, url) for url in done.below]
    shortfall = Message("directory.shortfall", url=done.url, total=done.total, found=done.found)
    if following and done.total is not None and done.found < done.total:
        if not done.letters:
            logger.warning("%s Reading it again in %d parts.", shortfall, len(following))
        own = done.found if done.letters else 0
        return [*following, ListProgress(done.url, done.start, None, found=own, total=done.total, is_sum=True)]
    if done.total is not None and done.found < done.total:
        paging.gaps.warn(Message("directory.incomplete", shortfall=shortfall))
    elif done.shows_more and done.total is None:
        paging.gaps.warn(Message("directory.unworkable_pager", url=done.url, pages=done.pages))
    if enclosing:
        enclosing.found += done.found
    return following
