from contextlib import closing

import pytest

from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from firmy_crawler.store.database import Store
from firmy_crawler.web.uploads import save_upload
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run

ROW = {"Firma": "Alfa s.r.o.", "Město": "Brno", "Web": "alfa.example"}
LISTS = {
    "by site.csv": "Web\nhttps://www.alfa.example/kontakt\nbeta.example",
    "by ico.csv": "Firma;IČO\nJiné jméno s.r.o.;27100014",
    "by name.csv": "Firma;Město\nAlfa s.r.o.;Brno",
    "unreadable.csv": "Stánek;Hala\nAlfa;A",
    "others.csv": "Firma;Web\nBeta s.r.o.;beta.example",
}


@pytest.mark.slow
def test_forgetting_erases_the_apps_copies_of_the_lists_that_may_hold_the_company(tmp_path):
    def kept():
        return {path.name for path in tmp_path.glob("firmy.sqlite-lists/*/*")}

    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        stored_run(store, [Company("alfa.example", company_in="27100014")], [Lead("alfa.example", row=ROW)])
        for name, text in LISTS.items():
            save_upload(store, name, text.encode())
    plan = run_firmy(tmp_path, "forget", "alfa.example", "--dry-run").stdout
    assert ([name for name in LISTS if name not in plan], kept()) == (["others.csv"], set(LISTS))
    assert run_firmy(tmp_path, "forget", "alfa.example").returncode == 0
    assert kept() == {"others.csv"}
