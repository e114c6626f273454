"""Builds on earlier runs instead of fetching: reuses their recent records, or extracts their stored pages again.

`cells` is a row of the user's list, and the row's contacts are its phone, e-mail and address. A crawl adds a hidden
cell to the row, the "contacts note", which says which of these contacts appear on the site. A record can be reused
only if that note can be worked out without the site's pages.
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from ..enrichment.comparison import PrintedValues, all_addresses, are_comparable, read_row
from ..enrichment.llm.reader import SecondReader
from ..errors import FirmyError
from ..extraction.questions.question import questions_from
from ..messages import Message
from ..record import ANSWER_PREFIX
from ..sources.lists.companies import FOUND_ON_SITE_NOTE
from ..store.database import Store, batches
from ..store.full_text import move_index_to_run
from ..store.history import EarlierVisit, earlier_visits
from ..store.runs import Run, delete_runs, get_run, list_runs, start_run, update_run
from ..store.saving import SiteWriter, copy_rows, kept_sites, replace_records
from ..store.schema import now
from .arguments import Options
from .batch import extract_all

SITES_PER_TRANSACTION = 200
# The roles that a row's note can list as printed on the site, each with the attribute of the row that holds it.
_CONTACTS = {"phone": "phones", "email": "emails", "address": "address"}


def reread_run(
    store: Store,
    source: Run,
    method: str,
    models: Path | None,
    jobs: int,
    ask: dict[str, dict[str, Any]] | None = None,
    reader: SecondReader | None = None,
) -> Run:
    """Extracts the stored pages of the run `source` into a new run, and returns the new run.

    The new run answers the same questions of the user as `source` did, and also those in `ask`. `method`, `models`,
    `jobs` and `reader` choose the stages, the trained models, the number of processes and the language model.
    """
    if not source.keeps_pages:
        raise FirmyError(f"Run {source.id} kept no pages. A crawl keeps them with -a save_pages=FILE.")
    if not source.finished_at:
        raise FirmyError(f"Run {source.id} is unfinished. The command that started it continues it.")
    is_latest = source.crawl == get_run(store).crawl  # Only the latest crawl is in the search index.
    questions = source.questions | (ask or {})
    # The new run gets the source's key only at the end, so that no crawl command continues it after a kill.
    run = start_run(store, f"rereading {source.id}", source.spider, source.arguments, True, questions, source.crawl)
    try:
        copy_rows(store, source, run)
        sites = kept_sites(store, source)
        found = extract_all(sites, method, models, jobs, questions_from(questions), reader, with_texts=True)
        for batch in batches(found, SITES_PER_TRANSACTION):
            replace_records(store, run, [(one.company, one.texts) for one in batch], index=is_latest)
    except BaseException:
        delete_runs(store, [run.id])
        raise
    update_run(store, run.id, key=source.key, incomplete=source.incomplete, discovered_at=now(), finished_at=now())
    return get_run(store, run.id)


def reuse_records(store: Store, run: Run, options: Options, say: Callable[[str], None]) -> Iterator[bool]:
    """Gives the run's waiting sites the newest usable records that other runs have read within `options.reuse` days.

    It yields after each batch, so that the caller can stop. At the end it calls `say` with a summary for the user.
    """
    if options.llm:
        say(Message("week.no_reuse_with_llm"))
        return
    oldest = now() - timedelta(days=options.reuse or 0)
    writer, outdated, count = SiteWriter(store, run), set[str](), 0
    for source in reversed([other for other in list_runs(store) if other.id != run.id and other.active_at >= oldest]):
        has_all_answers = all(source.questions.get(name) == table for name, table in run.questions.items())
        has_all_we_need = has_all_answers and (source.keeps_pages or not run.keeps_pages)
        for visits in earlier_visits(store, run, source.id):
            # A site that has since been parked, or read only in part, may no longer state what it did.
            outdated.update(visit.site for visit in visits if visit.company.status != "ok")
            usable = [one for one in visits if has_all_we_need and one.site not in outdated and _is_usable(one, oldest)]
            for visit in usable:
                for name in visit.company.answers.keys() - run.questions.keys():
                    del visit.company.answers[name]
                    visit.company.evidence.pop(ANSWER_PREFIX + name, None)
                note_row = partial(_with_contacts_note, visit)
                writer.add(visit.site, visit.company, [], visit.pages, found_by=visit.found_by, note_row=note_row)
            writer.flush()
            move_index_to_run(store, run.id, [visit.company.id for visit in usable])
            count += len(usable)
            yield True
    say(Message("week.reused", sites=count))


def _is_usable(visit: EarlierVisit, oldest: datetime) -> bool:
    """Returns whether the record of an earlier visit to a site can be reused.

    It must have been crawled since `oldest`, with all of today's fields and with no language model. The contacts note
    of each row that names the site must also be known.
    """
    company = visit.company
    is_fresh = company.crawled_at and datetime.fromisoformat(company.crawled_at) >= oldest
    if not (is_fresh and visit.has_all_fields) or company.llm_status:
        return False
    return all(_contacts_on_site(visit, cells) is not None for cells in visit.rows_now)


def _contacts_on_site(visit: EarlierVisit, cells: dict[str, str]) -> list[str] | None:
    """Returns which of the row's "phone", "email" and "address" appear on the site, or None if that is unknown.

    A contact that the record lacks may still be on the site, as an employee's. The answer is then taken from the
    contacts note of an earlier row with the same contact, and is unknown if there was no such row.
    """
    if not are_comparable(tuple(cells)):
        return []
    row, company = read_row(cells), visit.company
    in_record = PrintedValues(set(company.phones), set(company.emails), set(all_addresses(company)))
    stated = in_record.note_row(cells).get(FOUND_ON_SITE_NOTE, "")
    printed = []
    for role, attribute in _CONTACTS.items():
        if role in stated:
            printed.append(role)
        elif value := getattr(row, attribute):
            same = next((then for then in visit.rows_then if getattr(read_row(then), attribute) == value), None)
            if same is None:
                return None
            if role in same.get(FOUND_ON_SITE_NOTE, ""):
                printed.append(role)
    return printed


def _with_contacts_note(visit: EarlierVisit, cells: dict[str, str]) -> dict[str, str]:
    """Returns the user's row with the contacts note added, or unchanged if none of its contacts is on the site."""
    printed = _contacts_on_site(visit, cells)
    return cells | {FOUND_ON_SITE_NOTE: " ".join(printed)} if printed else cells
