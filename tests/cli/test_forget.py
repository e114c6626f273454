"""What `firmy forget` does to the app's copies of lists."""

from contextlib import closing
from io import BytesIO

import pytest
from openpyxl import Workbook, load_workbook

from firmy_crawler.enrichment.forgetting import scopes_of
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from firmy_crawler.sources.lists.leads import read_leads
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import start_run
from firmy_crawler.web.forgetting import forget_in_uploads
from firmy_crawler.web.uploads import save_upload, upload_path
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run

ROW = {"Firma": "Alfa s.r.o.", "Město": "Brno", "Web": "alfa.example"}


@pytest.fixture
def store(tmp_path):
    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        stored_run(store, [Company("alfa.example", company_in="27100014")], [Lead("alfa.example", row=ROW)])
        yield store


def dropped(store, name, content):
    return upload_path(store, save_upload(store, name, content))


def forget_alfa(store):
    return forget_in_uploads(store, scopes_of(store, ["alfa.example"]), dry_run=False)


@pytest.mark.parametrize(
    ("header", "theirs", "others"),
    [
        ("", "https://www.alfa.example/kontakt\n", "beta.example\ngama.example\n"),
        ("Firma;IČO;Matka\n", "Jiné jméno s.r.o.;27100014;\n", "Dcera s.r.o.;;27100014\n"),
        ("Firma,Město,Poznámka\n", "Alfa s.r.o.,Brno,dluží\n", 'Žofie s.r.o.,Třebíč,"a;b\n""c"""\n'),
        ("Firma;Město;Web\n", "Alfa s.r.o.;Brno;alfa.example\n" * 2, "Alfa s.r.o.;Brno;jina-alfa.example\n"),
    ],
)
def test_a_copy_loses_only_the_companys_rows(store, tmp_path, header, theirs, others):
    copy = dropped(store, "list.csv", (header + theirs + others).encode("cp1250"))
    (expected := tmp_path / "expected.csv").write_text(header + others, encoding="utf-8")
    assert forget_alfa(store) == [
        "The app's copy of your list list.csv loses the company's rows, and keeps the others."
    ]
    assert list(read_leads(str(copy))) == list(read_leads(str(expected)))


def test_a_workbook_keeps_its_links_and_the_sheet_and_roles_of_its_crawl(store):
    book, content = Workbook(), BytesIO()
    book.active.append(["Úkol", "Termín"])
    book.active.append(["zavolat Alfě", "zítra"])
    sheet = book.create_sheet("Veletrh")
    for name, site in [("Stánek", None), ("Alfa", "https://alfa.example/"), ("Beta", "https://beta.example/")]:
        sheet.append([name, "odkaz"])
        sheet.cell(sheet.max_row, 2).hyperlink = site
    book.save(content)
    copy, options = dropped(store, "list.xlsx", content.getvalue()), {"sheet": "Veletrh", "read_as": "Stánek=name"}
    start_run(store, "other", "sites", {"urls": str(copy), **options}, False)
    forget_alfa(store)
    assert [list(sheet.values) for sheet in load_workbook(copy)] == [[("Stánek", "odkaz"), ("Beta", "odkaz")]]
    assert [lead.website for lead in read_leads(str(copy), **options)] == ["https://beta.example/"]


@pytest.mark.slow
def test_the_command_names_each_copy_that_it_changes_or_must_leave(store, tmp_path):
    lists = {
        "mixed.csv": ("Web\nalfa.example\nbeta.example", "loses the company's rows"),
        "alone.csv": ("Web\nalfa.example", "holds no other company, and is erased"),
        "excluded.csv": ("Web\nalfa.example", "names the company, but stays"),
        "unreadable.csv": ("Stánek;Hala\nBeta;A", "cannot be read"),
        "unrelated.csv": ("Firma;Web\nBeta s.r.o.;beta.example", None),
    }
    copies = {name: dropped(store, name, text.encode()) for name, (text, _) in lists.items()}
    start_run(store, "other", "register", {"exclude": str(copies["excluded.csv"])}, False)
    for options, changed in [(["--dry-run"], []), ([], ["mixed.csv", "alone.csv"])]:
        output = run_firmy(tmp_path, "forget", "alfa.example", *options).stdout
        for name, (text, outcome) in lists.items():
            assert f"{name} {outcome}" in output if outcome else name not in output
            assert (copies[name].exists() and copies[name].read_bytes() == text.encode()) != (name in changed)
    assert not copies["alone.csv"].exists() and "alfa" not in copies["mixed.csv"].read_text(encoding="utf-8")
