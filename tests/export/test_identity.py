"""Decisions stay with their company from week to week, and never reach another."""

import random
from dataclasses import dataclass, field, replace

import pytest
from openpyxl import load_workbook

from firmy_crawler.export.correcting.edits import take_edits
from firmy_crawler.export.correcting.records import correct, decide_in_app, list_corrections, undo_decision
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.store.decisions import load_identities
from firmy_crawler.store.runs import delete_runs, get_run, list_runs
from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import ico
from tests.support.stores import joined_records, row_lead, stored_run
from tests.support.web import Reply
from tests.support.workbooks import rows_in, written

ALFA = Company("alfa.cz", company_name="Alfa s.r.o.", company_in=ico(1))
BETA = Company("beta.cz", company_name="Beta a.s.", company_in=ico(2))


def brands(store):
    return {one.id: one.trade_name for one in joined_records(store, get_run(store))}


@pytest.mark.slow
def test_a_correction_follows_a_row_to_its_found_site_and_through_an_outage(tmp_path, web):
    def week(pages):
        web.add("hoblik.cz", pages)
        [record] = run_crawl(tmp_path, "sites", web=web, urls="list.csv", fresh="yes").records
        return record["id"], record["phones"], record["emails"]

    (tmp_path / "list.csv").write_text(f"Název,IČO\nHoblík s.r.o.,{ico(1)}\n", encoding="utf-8")
    week({"/": Reply(status=404)})
    run_firmy(tmp_path, "correct", "row/1", "phones=604 270 318")
    assert week({"/": f"<footer>Hoblík s.r.o., IČO: {ico(1)}</footer>"}) == ("hoblik.cz", ["+420604270318"], [])
    run_firmy(tmp_path, "correct", "hoblik.cz", "emails=info@hoblik.cz")
    assert week({"/": Reply(status=503)}) == ("row/1", ["+420604270318"], ["info@hoblik.cz"])
    assert [line.split()[:4] for line in run_firmy(tmp_path, "correct", "--log").stdout.splitlines()[1:]] == [
        ["1", "row/1", "phones", "corrected"],
        ["2", "hoblik.cz", "emails", "corrected"],
    ]
    assert "undone" in run_firmy(tmp_path, "correct", "1", "--undo").stdout
    assert "+420604270318" not in run_firmy(tmp_path, "export").stdout


@pytest.mark.slow
def test_a_corrected_ico_breaks_the_link_to_a_found_site(tmp_path, web):
    (tmp_path / "list.csv").write_text(f"Název,IČO\nHoblík s.r.o.,{ico(1)}\n", encoding="utf-8")
    for host in ("hoblik.cz", "hoblik.com"):
        web.add(host, {"/": f"<footer>Hoblík s.r.o., IČO: {ico(1)}</footer>"})
    assert list(run_crawl(tmp_path, "sites", web=web, urls="list.csv").by_id) == ["hoblik.cz"]
    run_firmy(tmp_path, "correct", "hoblik.cz", f"company_in={ico(2)}")
    assert "by your correction it has another IČO" in run_firmy(tmp_path, "export", "--where", "id=row/1").stdout
    [record] = run_crawl(tmp_path, "sites", web=web, urls="list.csv").records
    assert (record["id"], record["company_in"]) == ("hoblik.com", ico(1))


def test_a_broken_link_leaves_each_side_its_own_decisions_until_it_is_undone(store):
    rows = [row_lead("Alfa s.r.o.", ico(1))]
    stored_run(store, [], rows)
    correct(store, None, "row/1", {"trade_name": "Řádek"})
    found = stored_run(store, [], rows, found={"Alfa s.r.o.": ALFA})
    correct(store, None, "alfa.cz", {"description": "Web"})
    assert [one.links["alfa.cz"] for one in load_identities(store)] == ["decided"]
    [breaking] = correct(store, None, "alfa.cz", {"company_in": ico(2)})
    listed = stored_run(store, [ALFA])

    def shown(run):
        return [(one.id, one.trade_name, one.description) for one in joined_records(store, run)]

    assert (shown(found), shown(listed)) == ([("row/1", "Řádek", None)], [("alfa.cz", None, "Web")])
    undo_decision(store, breaking.id)
    assert shown(found) == [("alfa.cz", "Řádek", "Web")]


@pytest.mark.parametrize("beta", [BETA, Company("beta.cz")])
def test_a_site_that_redirects_to_another_listed_company_keeps_its_own_corrections(store, beta):
    stored_run(store, [ALFA])
    correct(store, None, "alfa.cz", {"company_name": "Alfa Plus s.r.o.", "company_in": ico(3)})
    run = stored_run(store, [beta], [Lead("alfa.cz"), Lead("beta.cz")], redirects={"alfa.cz": "beta.cz"})
    assert [(one.id, one.company_name, one.company_in) for one in joined_records(store, run)] == [
        ("alfa.cz", "Alfa Plus s.r.o.", ico(3)),
        ("beta.cz", beta.company_name, beta.company_in),
    ]


@pytest.mark.parametrize("other", [BETA, replace(BETA, id="alfa.cz")])
def test_another_company_at_the_address_gets_no_correction_and_the_export_says_so(store, other):
    stored_run(store, [ALFA])
    correct(store, None, "alfa.cz", {"trade_name": "Alfa"})
    export = RunExport(store, stored_run(store, [other], [Lead("alfa.cz")], redirects={"alfa.cz": other.id}))
    assert [row.company.trade_name for row in export.results()] == [None]
    assert "corrections of alfa.cz were not applied" in export.exported.warnings[0]
    assert len(list_corrections(store, "alfa.cz")) == 1


def test_two_shops_of_one_company_and_its_subsidiary_are_corrected_apart(store):
    rows = [row_lead("Alfa s.r.o.", ico(1), site) for site in ("alfa.cz", "obchod.cz")]
    rows.append(row_lead("Dcera s.r.o.", ico(2), **{"IČO mateřské firmy": ico(1)}))
    stored_run(store, [ALFA, replace(ALFA, id="obchod.cz")], rows)
    correct(store, None, "alfa.cz", {"trade_name": "Alfa"})
    assert brands(store) == {"alfa.cz": "Alfa", "obchod.cz": None, "row/3": None}


def test_namesakes_in_one_town_are_corrected_apart(store):
    stored_run(store, [], [row_lead("Ing. Jan Vzor", Ulice=street) for street in ("Polní 6", "Lesní 2")])
    correct(store, None, "row/1", {"trade_name": "Vzor"})
    assert brands(store) == {"row/1": "Vzor", "row/2": None}


def test_a_directory_entry_takes_its_corrections_to_its_new_site(store):
    entry = Listing("katalog.test/1", "https://katalog.test/1")
    stored_run(store, [], [Lead(None, entry)])
    correct(store, None, entry.id, {"trade_name": "Alfa"})
    stored_run(store, [ALFA], [Lead("alfa.cz", entry)])
    assert brands(store) == {"alfa.cz": "Alfa"}


@dataclass
class Firm:
    """What the user means, for one company: the last standing decision counts, and else what the site says."""

    number: int
    is_listed: bool  # its row has its website, which is otherwise looked for
    moves: int = 0
    decisions: dict = field(default_factory=dict)  # the standing ones: each address by its decision's id
    stated: list = field(default_factory=list)
    is_known: bool = True  # False while its row shows the record of another company

    @property
    def name(self):
        return f"Firma {'ABCD'[self.number] * 3} s.r.o."

    @property
    def site(self):
        domain = f"firma{self.number}-{self.moves}.cz"
        return Company(
            domain, company_name=self.name, company_in=ico(self.number), emails=[f"info@firma{self.number}.cz"]
        )

    @property
    def emails(self):
        return [self.decisions[max(self.decisions)]] if self.decisions else self.stated


@dataclass
class Workbook:
    path: object
    written: dict  # each firm's address as it was written
    known: dict  # the ids of the decisions that the workbook has seen or was told of
    typed: dict = field(default_factory=dict)
    given: dict = field(default_factory=dict)  # `typed` as it was last given back
    own: dict = field(default_factory=dict)  # the id of the decision that it gave for each firm


class Analyst:
    """Does each step to the store and to the model."""

    def __init__(self, store, folder, seed):
        self.store, self.folder, self.random = store, folder, random.Random(seed)
        self.firms = [Firm(number, is_listed=number % 2 == 0) for number in range(4)]
        self.books, self.addresses = [], (f"a{number}@oprava.cz" for number in range(1000))
        self.crawl()

    def rows(self):
        return {int(row.cells["Číslo"]): row.company for row in RunExport(self.store, get_run(self.store)).results()}

    def crawl(self):
        companies, leads, redirects, found = [], [], {}, {}
        for firm in self.random.sample(self.firms, len(self.firms)):
            fates = ["up", "up", "down", "moved", *["sold"] * (firm.number == 2)]
            fate, listed = self.random.choice(fates if firm.number else ["up"]), f"firma{firm.number}-0.cz"
            firm.moves += fate == "moved"
            firm.stated = firm.site.emails if fate in ("up", "moved") else []
            firm.is_known = fate != "sold"
            name = self.random.choice([firm.name, firm.name.upper().replace("S.R.O.", "spol. s r.o.")])
            number = ico(firm.number) if firm.number != 3 else ""
            leads.append(row_lead(name, number, listed * firm.is_listed, Číslo=str(firm.number)))
            if not firm.is_listed:
                found[name] = firm.site if firm.stated else None
            elif fate == "down":
                companies.append(Company(listed, status="unreachable"))
            else:
                companies.append(firm.site)
                redirects[listed] = self.firms[0].site.id if fate == "sold" else firm.site.id
        stored_run(self.store, companies, leads, redirects=redirects, found=found)

    def prune(self):
        if not self.books:
            delete_runs(self.store, [run.id for run in list_runs(self.store)[:-1]])

    def correct_in_app(self):
        firm, address = self.random.choice([one for one in self.firms if one.is_known]), next(self.addresses)
        seen = "".join(firm.emails)
        made = decide_in_app(self.store, get_run(self.store), self.rows()[firm.number].id, "emails", seen, address)
        firm.decisions[made.id] = address

    def undo(self):
        if standing := [(firm, id_) for firm in self.firms for id_ in firm.decisions]:
            firm, id_ = self.random.choice(standing)
            undo_decision(self.store, id_)
            del firm.decisions[id_]

    def export(self):
        if all(firm.is_known for firm in self.firms):
            results = RunExport(self.store, get_run(self.store)).results()
            path = written(self.folder, f"{len(self.books)}.xlsx:lean", results)
            self.books.append(Workbook(path, [firm.emails for firm in self.firms], [set() for _ in self.firms]))

    def edit(self):
        if self.books:
            book, number = self.random.choice(self.books[-2:]), self.random.randrange(len(self.firms))
            book.typed[number] = self.random.choice([next(self.addresses), next(self.addresses), None])
            file = load_workbook(book.path)
            row = next(row for row in rows_in(file.active) if str(row["Číslo"].value) == str(number))
            row["email"].value = book.typed[number] or "".join(book.written[number])
            file.save(book.path)

    def give_back(self):
        if not self.books:
            return
        book = self.random.choice(self.books[-2:])
        ids = {one.value[0]: one.id for one in take_edits(self.store, None, book.path).corrected}
        for number, typed in book.typed.items():
            firm = self.firms[number]
            unknown = firm.decisions.keys() - book.known[number] - {book.own.get(number)}
            is_overtaken = unknown and firm.emails != book.written[number]
            if typed != book.given.get(number) and not (typed and is_overtaken):
                firm.decisions.pop(book.own.get(number), None)
                if typed:
                    book.own[number] = ids.pop(typed)
                    firm.decisions[book.own[number]] = typed
            if typed or book.given.get(number):
                book.known[number] |= firm.decisions.keys()
        book.given = dict(book.typed)
        assert not ids


@pytest.mark.parametrize(
    ("store_location", "seed"),
    [*(("sqlite", seed) for seed in (0, 1, 2, 3, 102, 103)), ("postgresql", 100), ("postgresql", 101)],
    indirect=["store_location"],
)
@pytest.mark.slow
def test_any_order_of_steps_gives_what_the_user_meant(tmp_path, store, seed):
    analyst = Analyst(store, tmp_path, seed)
    weights = {"crawl": 4, "prune": 1, "correct_in_app": 3, "undo": 2, "export": 2, "edit": 5, "give_back": 4}
    steps = analyst.random.choices(list(weights), list(weights.values()), k=50)
    for place, step in enumerate(steps):
        getattr(analyst, step)()
        if step in ("export", "edit"):
            continue  # these only touch a workbook
        rows = analyst.rows()
        for firm in analyst.firms:
            meant = firm.emails if firm.is_known or firm.decisions else analyst.firms[0].emails
            assert rows[firm.number].emails == meant, (firm, steps[: place + 1])
