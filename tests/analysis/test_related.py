import random

import pytest

from firmy_crawler.analysis.related import MOST_SITES, all_sites_near, connections, neighbourhood
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.stemming import forms
from firmy_crawler.store.runs import delete_runs
from tests.support.crawls import run_crawl, run_firmy
from tests.support.stores import stored_run

TOWER = "Věžová 1200/8, 110 00 Praha 1"
ALFA = Company(
    "alfa.cz",
    company_name="Alfa s.r.o.",
    company_in="00123455",
    company_address=TOWER,
    addresses=["Krátká 12/3, 602 00 Brno"],
    phones=["+420601000111"],
    emails=["info@alfa.cz"],
    bank_accounts=["19-2000000007/0800"],
)
FILLER = "slovo " * 30
TEXTS = {
    "pec.cz": [f"Naše pekárna peče kváskový chléb. Mouku dodává Mlýn Vzorov s.r.o. {FILLER} parkování", "rohlíky"],
    "klas.cz": [f"V pekárně voní kváskové pečivo a koláče. {FILLER} Z PEKARNY vozíme chléb."],
    "kolo.cz": ["Servis kol a koloběžek, chléb neprodáváme"],
}


def test_companies_that_share_a_value_with_the_reason(store):
    tenants = [Company(f"najemce{number}.cz", company_address=TOWER) for number in range(12)]
    others = [
        Company("eshop.cz", company_in="00123455", company_address=TOWER),
        Company("ucet.cz", bank_accounts=["CZ0008000000192000000007"]),
        Company("linka.cz", phones=ALFA.phones, emails=ALFA.emails),
        Company("soused.cz", company_address="Krátká 3, Brno"),
        Company("jinde.cz", company_address="Krátká 12/3, 760 01 Zlín"),
    ]
    stored_run(store, [ALFA, *tenants, *others])
    found = connections(store, "alfa.cz")
    assert [(company.id, company.reason) for company in found.companies] == [
        ("linka.cz", "phone +420601000111; e-mail info@alfa.cz"),
        ("eshop.cz", f"IČO 00123455; address {TOWER} (as do 12 more)"),
        ("ucet.cz", "bank account 19-2000000007/0800"),
        ("soused.cz", "address Krátká 12/3, 602 00 Brno"),
    ]
    assert found.mass_addresses == {TOWER: 13}


def test_a_directory_entry_with_no_site_is_connected_too(store):
    entry = Listing("katalog.test/1", "https://katalog.test/1", "Stánek", phones=ALFA.phones)
    list(RunExport(store, stored_run(store, [ALFA], [Lead("alfa.cz"), Lead(None, entry)])).results(index=True))
    assert [company[:2] for company in connections(store, "alfa.cz").companies] == [("katalog.test/1", "Stánek")]


def test_terms_and_companies_near_words(store):
    stored_run(store, [Company(site) for site in TEXTS], texts=TEXTS)
    found = neighbourhood(store, "pekárny")
    terms = {term.term: term.sites for term in found.terms}
    assert (terms["chléb"], terms["koláče"], terms.get("kváskový") or terms["kváskové"]) == (2, 1, 2)
    assert not terms.keys() & {"parkování", "rohlíky", "naše", "pekárna", "servis"}
    assert [(site.id, site.passages) for site in found.sites] == [("klas.cz", 2), ("pec.cz", 1)]
    assert [(named.id, named.name) for named in found.named] == [("pec.cz", "Mlýn Vzorov s.r.o.")]


def test_more_words_and_stop_words_refine(store):
    stored_run(store, [Company(site) for site in TEXTS], texts=TEXTS)
    assert [site.id for site in neighbourhood(store, "pekarna s moukou").sites] == ["pec.cz"]
    assert [site.id for site in neighbourhood(store, "pekárna parkování").sites] == []
    assert [site.id for site in neighbourhood(store, "pekárna", stop=["mouka"]).sites] == ["klas.cz"]


@pytest.mark.slow
def test_every_site_is_counted_and_listed_beyond_the_sample(store):
    texts = {f"pec{number}.cz": ["Naše pekárna" + " mele mouku" * (number < 5)] for number in range(MOST_SITES + 10)}
    stored_run(store, [Company(site) for site in [*texts, "kolo.cz"]], texts=texts | {"kolo.cz": ["kola"]})
    assert (neighbourhood(store, "pekárny").total, neighbourhood(store, "mouka", most=2).total) == (MOST_SITES + 10, 5)
    assert len(all_sites_near(store, "pekárny", stop=["mouka"])) == MOST_SITES + 5


def test_a_query_is_only_words(store):
    stored_run(store, [Company(site) for site in TEXTS], texts=TEXTS)
    assert [site.id for site in neighbourhood(store, "\"servis* ') & ! --").sites] == ["kolo.cz"]
    assert neighbourhood(store, "NOT OR near").sites == []
    with pytest.raises(FirmyError, match="words"):
        neighbourhood(store, "*")


def test_the_index_holds_what_was_last_seen(store):
    def sites(word):
        return [site.id for site in neighbourhood(store, word).sites]

    stored_run(store, [ALFA], texts={"alfa.cz": ["cihly"]})
    second = stored_run(store, [ALFA], texts={"alfa.cz": ["beton"]})
    stored_run(store, [Company("alfa.cz", status="unreachable")])
    assert (sites("cihly"), sites("beton")) == ([], ["alfa.cz"])
    delete_runs(store, [second.id])
    assert sites("beton") == []


def test_the_forms_of_a_word_are_those_with_its_stem():
    for word, others in [("zamek", "zamku zamkem"), ("system", "systemy systemem"), ("chram", "chramu")]:
        assert set(others.split()) < set(forms(word))
    generator = random.Random(1)
    for _ in range(500):
        word = "".join(generator.choices("aeiouykmnch", k=generator.randint(1, 9)))
        assert word in forms(word)
        assert all(forms(form) == forms(word) for form in forms(word)[:3]), word


@pytest.mark.slow
def test_the_command_on_a_real_crawl_finds_no_staff_contact(tmp_path, web):
    staff = "".join(
        f"<div><h3>{name}</h3><p>technik čerpadel</p><p>{mail}@alfa.cz</p><p>tel. 602 000 {number}</p></div>"
        for name, mail, number in [("Jan Vzorek", "xvzorek", 771), ("Eva Pokusná", "xpokusna", 772)]
    )
    footer = "<footer><p>Alfa s.r.o., IČO: 00123455, info@alfa.cz, tel. 601 000 111</footer>"
    web.add("alfa.cz", {"/": f"<h1>Tepelná čerpadla</h1><h2>Náš tým</h2>{staff}{footer}"})
    offer = "<p>Půjčujeme nářadí, lešení a stavební stroje na den i na celý měsíc, a dovezeme je až k vám.</p>" * 5
    web.add("beta.cz", {"/": f"<title>Půjčovna Beta | Alfa s.r.o.</title><h1>Půjčovna Beta</h1>{offer}{footer}"})
    assert run_crawl(tmp_path, "sites", web=web, urls="alfa.cz,beta.cz").code == 0
    for company in ("https://www.alfa.cz/", "123455", "ALFA, s. r. o."):
        assert "IČO 00123455" in run_firmy(tmp_path, "related", company).stdout
    printed = run_firmy(tmp_path, "related", "čerpadlo")
    assert printed.stdout.startswith("site") and "tepelná" in printed.stdout and "“čerpadlo”: 1." in printed.stderr
    for query, row in [("čerpadlo", "alfa.cz,Alfa s.r.o.,1,"), ("alfa.cz", "beta.cz,Alfa s.r.o.,")]:
        run_firmy(tmp_path, "related", query, "-o", "related.csv")
        assert (tmp_path / "related.csv").read_text(encoding="utf-8").splitlines()[1].startswith(row)
    for contact in ("xvzorek", "772"):
        assert "No crawled page" in run_firmy(tmp_path, "related", contact).stderr
    assert "holds no data of gama.cz" in run_firmy(tmp_path, "related", "gama.cz").stderr
