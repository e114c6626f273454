import csv
import gzip
import json
import random
from io import BytesIO

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.saved.pages import read_pages, read_sites

SITES = {
    "alfa.cz": {
        "https://alfa.cz/": "<html><p class='a' id=\"b\">Žluťoučký; kůň,\n'u' \"vody\"</p>",
        "https://alfa.cz/onas": "<html><p>O nás</p>",
        "https://alfa.cz/kontakt.html": "<html><p>Kontakt</p>",
    },
    "beta.cz": {"https://www.beta.cz/": "<html><p>Beta" + " dlouhá" * 30_000},
}
PAGES = [
    {"id": site, "url": url, "encoding": "utf-8", "content": content}
    for site, pages in SITES.items()
    for url, content in pages.items()
]
EXPECTED = {site: list(pages.items()) for site, pages in SITES.items()}


def sites_in(path):
    return {site.id: [(page.url, page.content) for page in site.pages] for site in read_sites(path)}


def json_lines(tmp_path, pages, encoding="utf-8"):
    path = tmp_path / "pages.jsonl"
    path.write_text("\n\n".join(map(json.dumps, pages)), encoding=encoding)
    return path


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_pages_does_not_matter(tmp_path, seed):
    assert sites_in(json_lines(tmp_path, random.Random(seed).sample(PAGES * 2, 8), "utf-8-sig")) == EXPECTED


def test_the_id_is_optional_and_keys_may_be_in_any_case(tmp_path):
    pages = [{"URL": page["url"], "Content": page["content"]} for page in PAGES]
    assert sites_in(json_lines(tmp_path, pages)) == EXPECTED


def test_pages_come_in_the_order_of_the_file(tmp_path):
    found = [(site, page.url) for site, page in read_pages(json_lines(tmp_path, PAGES[::-1]))]
    assert found == [(page["id"], page["url"]) for page in PAGES[::-1]]


def test_a_json_array(tmp_path):
    (tmp_path / "pages.json").write_text(json.dumps(PAGES, indent=2))
    assert sites_in(tmp_path / "pages.json") == EXPECTED


@pytest.mark.parametrize("seed", range(30))
def test_csv_in_any_dialect(tmp_path, seed):
    choose = random.Random(seed).choice
    path = tmp_path / "pages.csv"
    with path.open("w", encoding=choose(["utf-8", "utf-8-sig", "cp1250", "utf-16"]), newline="") as file:
        file.write(choose(["", "Stránky z 'ledna\r\n\r\n"]))
        quoting = choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(file, delimiter=choose(";,\t"), quotechar=choose("'\""), quoting=quoting)
        writer.writerow(choose([["id", "url", "encoding", "content"], ["ID", "Url ", "Encoding", "CONTENT"]]))
        writer.writerows([*(page.values() for page in random.Random(seed).sample(PAGES, 4)), []])
    assert sites_in(path) == EXPECTED


def write_warc(path, responses):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for url, status, headers, body in responses:
            http = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
            writer.write_record(writer.create_warc_record(url, "response", BytesIO(body), http_headers=http))


@pytest.mark.parametrize("name", ["pages.warc", "pages.warc.gz"])
def test_a_warc_gives_its_html_pages(tmp_path, name):
    packed = [("Content-Type", "text/html; charset=windows-1250"), ("Content-Encoding", "gzip")]
    responses = [(page["url"], "200 OK", packed, gzip.compress(page["content"].encode("cp1250"))) for page in PAGES]
    others = [
        ("https://alfa.cz/logo.png", "200 OK", [("Content-Type", "image/png")], b"PNG"),
        ("https://gama.cz/", "404 Not Found", [("Content-Type", "text/html")], b"<html>Chyba"),
    ]
    write_warc(tmp_path / name, others + responses[::-1])
    assert sites_in(tmp_path / name) == EXPECTED
    assert sites_in(tmp_path) == EXPECTED
    assert next(read_sites(tmp_path / name)).crawled_at


@pytest.mark.parametrize("name", ["pages.warc", "pages.warc.gz"])
def test_a_cut_warc_is_an_error(tmp_path, name):
    body = random.Random(1).randbytes(5000).hex().encode()
    write_warc(tmp_path / name, [("https://alfa.cz/", "200 OK", [("Content-Type", "text/html")], body)])
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-2000])
    with pytest.raises(FirmyError, match="not a whole WARC"):
        sites_in(tmp_path / name)


def test_a_folder_of_saved_pages(tmp_path):
    files = {
        "www.alfa.cz/kontakt/index.html": b'<meta charset="iso-8859-2">' + "Šíře".encode("iso-8859-2"),
        "www.alfa.cz/index.html": "<p>Žito".encode("cp1250"),
        "www.alfa.cz/onas": b"<!DOCTYPE html>O nas",
        "www.alfa.cz/logo.png": b"\x89PNG",
        "Beta.htm": b"<!-- saved from url=(0016)https://beta.cz/ -->",
        "Beta_files/frame.html": b"<p>Reklama",
        "gama.cz.html": b"<p>Gama",
        "delta/index.html": b"<p>Delta",
        "delta/kontakt/index.html": b"<p>Kontakt",
        "stare/eta/kontakt.html": b"<p>Eta",
        "stare/zeta/kontakt.html": b"<p>Zeta",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    sites = sites_in(tmp_path)
    assert {site: len(pages) for site, pages in sites.items()} == {
        "alfa.cz": 3,
        "beta.cz": 1,
        "gama.cz": 1,
        "delta": 2,
        "stare/eta": 1,
        "stare/zeta": 1,
    }
    assert sites["alfa.cz"][0] == ("https://www.alfa.cz/index.html", "<p>Žito")
    assert sites["alfa.cz"][2][1].endswith("Šíře")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither JSON nor a table"),
        (b"id,url,content\n", "holds no pages"),
        (b"id,address,html\na,b,c\n", "columns: url, content"),
        (b'{"url": "https://alfa.cz/", "content": ""}\n{"url": "https://be', "line 2: not valid JSON"),
        (b'{"url": "https://alfa.cz/"}', "line 1: a page needs its HTML"),
        (b'{"url": "nic", "content": ""}', "no web address"),
        ('{"url": "https://alfa.cz/", "content": ""}'.encode("utf-16"), "UTF-8"),
        (b"url;content\nhttps://alfa.cz/;'<p>\n", "line 2: a quote"),
        (b"url;content\nhttps://alfa.cz/;a;b\n", "line 2: more cells"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "pages").write_bytes(content)
    with pytest.raises(FirmyError, match=cause):
        sites_in(tmp_path / "pages")


def test_an_id_after_the_html_counts_and_damaged_html_names_its_line(tmp_path):
    path = json_lines(tmp_path, [{"url": "https://alfa.cz/", "content": "<p>", "id": "own"}, *PAGES])
    assert list(sites_in(path)) == ["own", "alfa.cz", "beta.cz"]
    path.write_bytes(path.read_bytes().replace(b"Kontakt", b"\xff"))
    with pytest.raises(FirmyError, match="line 7: not valid JSON"):
        sites_in(path)
