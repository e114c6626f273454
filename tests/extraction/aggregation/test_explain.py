"""What `firmy explain` prints."""

import json
import math
import re

import pytest

from tests.support.crawls import run_firmy

PAGE = (
    "<h1>Jiskrovna s.r.o.</h1><p>Tel.: 603 418 275<br>Fax: 485 731 906</p><footer>Web vytvořil Hrabex s.r.o.</footer>"
)


pytestmark = pytest.mark.slow


def test_saved_pages_are_explained_with_what_was_rejected_and_why(tmp_path):
    pages = tmp_path / "pages.jsonl"
    pages.write_text(json.dumps({"id": "jiskrovna.cz", "url": "https://jiskrovna.cz/", "content": PAGE}) + "\n")
    text = run_firmy(tmp_path, "explain", pages).stdout
    assert re.search(r'taken \S+ +\+420603418275\n +"603 418 275" on https://jiskrovna.cz/ \(regex\)', text)
    assert re.search(r"rejected \S+ +Hrabex s.r.o.\n(      .*\n)+?.*the site's maker", text)
    assert re.search(r"rejected \S+ +\+420485731906\n(      .*\n)+?.*a fax", text)
    assert "holds no pages of jina.cz" in run_firmy(tmp_path, "explain", pages, "--site", "jina.cz").stderr


def test_a_url_is_crawled_and_explained(web, tmp_path):
    web.add("jiskrovna.cz", {"/": PAGE})
    result = run_firmy(tmp_path, "explain", "http://jiskrovna.cz/", web=web)
    assert "jiskrovna.cz: ok" in result.stdout and "+420603418275" in result.stdout, result.stderr


def test_a_mistyped_file_name_is_not_taken_for_a_site(tmp_path):
    result = run_firmy(tmp_path, "explain", "pages.jsonl")
    assert result.returncode == 1 and "pages.jsonl" in result.stderr and "crawl" not in result.stderr


def test_the_printed_weights_add_up_to_the_probability_and_constraints_are_named(tmp_path):
    page = "<p>Provozovatel: Jiskrovna Morava s.r.o., IČO 48173053</p>"
    page += "<p>Provozovatel: Jiskrovna Čechy s.r.o., IČO 63904187</p>"
    pages = tmp_path / "pages.jsonl"
    pages.write_text(json.dumps({"id": "jiskrovna.cz", "url": "https://jiskrovna.cz/", "content": page}) + "\n")
    text = run_firmy(tmp_path, "explain", pages, "--field", "company_name").stdout
    values = re.findall(r"(?:taken|rejected) (\S+) (.*?)      = ", text, re.S)
    assert len(values) == 2 and "company_in:" not in text
    for shown, lines in values:
        total = sum(map(float, re.findall(r"[+-]\d+\.\d\d", lines)))
        assert 1 / (1 + math.exp(-total)) == pytest.approx(float(shown), abs=0.006)
    assert "constraint: the field holds one value" in text
    assert "There is no field fax" in run_firmy(tmp_path, "explain", pages, "--field", "fax").stderr
