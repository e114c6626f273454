import pytest

from tests.support.crawls import read_output, run_crawl, run_firmy

pytestmark = pytest.mark.slow

CONTACT = "<h1>Kontakt</h1><p>Alfa s.r.o., IČO: 00123455, tel. 603 418 275"


def test_kept_pages_are_read_into_a_new_run_with_the_rows_and_times(tmp_path, web):
    web.add("alfa.example", {"/": '<a href="/kontakt">Kontakt</a>', "/kontakt": CONTACT})
    (tmp_path / "list.csv").write_text("Web,Poznámka\nalfa.example,první\n,bez webu\n", encoding="utf-8")
    crawled = run_crawl(tmp_path, "sites", web=web, urls="list.csv", save_pages="pages.jsonl").by_id["alfa.example"]
    web.requests.clear()

    poorer = run_firmy(tmp_path, "extract", "--run", 1, "--method", "metadata", "-o", "poorer.csv")
    assert "into run 2" in poorer.stderr
    table = (tmp_path / "poorer.csv").read_text(encoding="utf-8")
    assert all(text in table for text in ("první", "bez webu", crawled["crawled_at"], "no_data"))
    assert "00123455" not in table

    run_firmy(tmp_path, "extract", "--run", 2, "--jobs", 2, "-o", "again.jsonl")
    run_firmy(tmp_path, "export", "--run", 1, "-o", "first.jsonl")
    assert read_output(tmp_path / "again.jsonl")[0] == read_output(tmp_path / "first.jsonl")[0] == crawled
    assert not web.requests

    failed = run_firmy(tmp_path, "extract", "--run", 1, "--models", "nowhere")
    assert failed.returncode == 1
    assert "no run 4" in run_firmy(tmp_path, "export", "--run", 4).stderr


def test_a_run_without_pages_says_how_to_keep_them(tmp_path, web):
    web.add("alfa.example", {"/": CONTACT})
    run_crawl(tmp_path, "sites", web=web, urls="alfa.example")
    assert "-a save_pages=" in run_firmy(tmp_path, "extract", "--run", 1).stderr


def test_old_pages_that_are_read_again_do_not_become_the_latest_run(tmp_path, web):
    for phone in ("603 418 275", "604 270 318"):
        web.add("alfa.example", {"/": CONTACT.replace("603 418 275", phone)})
        run_crawl(tmp_path, "sites", web=web, urls="alfa.example", save_pages="pages.jsonl")
    assert "into run 3" in run_firmy(tmp_path, "extract", "--run", 1).stderr
    assert "+420604270318" in run_firmy(tmp_path, "export").stdout
    assert "+420603418275,+420604270318" in run_firmy(tmp_path, "changes", "-o", "-:csv").stdout
    run_firmy(tmp_path, "prune", "--keep", 1)
    assert [run_firmy(tmp_path, "export", "--run", run).returncode for run in (1, 2, 3)] == [1, 0, 1]
