"""Answers to the user's questions are corrected and compared like the record's own fields."""

from dataclasses import replace

import pytest
from openpyxl import load_workbook

from firmy_crawler.analysis.changes import record_changes
from firmy_crawler.enrichment.doubts import to_check
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.edits import take_edits
from firmy_crawler.export.correcting.records import correct, undo
from firmy_crawler.export.joining import RunExport
from firmy_crawler.record import Company, Evidence
from tests.support.stores import joined_records, stored_run
from tests.support.workbooks import written

DENIAL = Evidence(False, "https://alfa.cz/", "Rozvoz", "regex", 0.5, "Rozvoz nenabízíme.")


def answered(store, **answers):
    companies = [
        Company(f"{site}.cz", answers={"Rozváží": answer, "since": "1998"}) for site, answer in answers.items()
    ]
    companies[0].evidence = {"answers.Rozváží": [DENIAL]}
    return stored_run(store, companies)


def answers_in(store, run):
    return [company.answers["Rozváží"] for company in joined_records(store, run)]


def test_an_answer_is_corrected_for_later_runs_too_and_undone(store):
    run = answered(store, alfa=False, beta=True)
    correct(store, None, "alfa.cz", {"rozvazi": "ano", "since": "1"})
    correct(store, None, "beta.cz", {"Rozváží": ""})
    alfa, beta = joined_records(store, answered(store, alfa=False, beta=True))
    assert (alfa.answers, to_check(alfa), beta.answers["Rozváží"]) == ({"Rozváží": True, "since": "1"}, [], None)
    with pytest.raises(FirmyError, match="yes or no"):
        correct(store, None, "alfa.cz", {"Rozváží": "nee"})
    assert joined_records(store, stored_run(store, [Company("alfa.cz")]))[0].answers == {}
    undo(store, None, "alfa.cz", ["rozvazi"])
    assert answers_in(store, run) == [False, None]


@pytest.mark.parametrize("language", ["en", "cs"])
@pytest.mark.slow
def test_edits_in_a_workbook(store, tmp_path, language):
    run = answered(store, alfa=False, beta=True, gama=None)
    path = written(tmp_path, "a.xlsx", RunExport(store, run).results(), language=language)
    book = load_workbook(path)
    column = 1 + next(book.worksheets[0].values).index("Rozváží")
    book.worksheets[0].cell(3, column).value, book.worksheets[0].cell(4, column).value = False, "ano"
    checklist = next(sheet for sheet in book if any(DENIAL.sentence in row for row in sheet.values))
    row = next(cells for cells in checklist.iter_rows() if DENIAL.sentence in [cell.value for cell in cells])
    row[[cell.value for cell in row].index(DENIAL.sentence) - 1].value = "x"
    book.save(path)
    taken = take_edits(store, None, path)
    assert (len(taken.corrected), len(taken.confirmed), taken.notes) == (2, 1, [])
    assert answers_in(store, run) == [False, False, True] and not to_check(joined_records(store, run)[0])


def test_edits_in_a_csv_that_a_spreadsheet_saved(store, tmp_path):
    run = answered(store, alfa=False, beta=True)
    path = written(tmp_path, "a.csv", RunExport(store, run).results(), "id,answers")
    path.write_text(path.read_text("utf-8").replace("false", "PRAVDA").replace("true", "PRAVDA"), "utf-8")
    assert len(take_edits(store, None, path).corrected) == 1 and answers_in(store, run) == [True, True]


def test_changes_leave_out_the_unknown_and_a_reworded_question(store):
    old, new = answered(store, alfa=False, beta=True, gama=None), answered(store, alfa=True, beta=None, gama=True)
    changes = [(one.id, one.field, one.old, one.new) for _, one in record_changes(store, old, new)]
    assert changes == [("alfa.cz", "answers.Rozváží", "false", "true")]
    assert not list(record_changes(store, old, replace(new, questions={"Rozváží": {"pattern": "x"}})))
