from io import BytesIO

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import firmy_crawler

try:
    from compression import zstd
except ImportError:
    from backports import zstd

HOME = "<html><footer>Alfa s.r.o., IČO: 00123455</footer></html>".encode()
HTML = [("Content-Type", "text/html; charset=utf-8")]


def headers(*more):
    return StatusAndHeaders("200 OK", [*HTML, *more], protocol="HTTP/1.1")


def write_response(path, url, body, *more):
    with path.open("ab") as file:
        writer = WARCWriter(file, gzip=False)
        record = writer.create_warc_record(url, "response", BytesIO(body), http_headers=headers(*more))
        writer.write_record(record)
    return record.rec_headers.get_header("WARC-Payload-Digest")


def write_revisit(path, url, digest, http=True):
    with path.open("ab") as file:
        writer = WARCWriter(file, gzip=False)
        original = "https://alfa.example/", "2026-01-01T00:00:00Z"
        writer.write_record(writer.create_revisit_record(url, digest, *original, headers() if http else None))


def found(path):
    return {record["id"]: (record["status"], record["company_in"]) for record in firmy_crawler.extract(path)}


@pytest.mark.parametrize(
    ("packing", "body"), [("br", brotli.compress(HOME)), ("zstd", zstd.compress(HOME)), ("br", HOME)]
)
def test_packed_pages_are_read(tmp_path, packing, body):
    write_response(tmp_path / "a.warc", "https://alfa.example/", body, ("Content-Encoding", packing))
    assert found(tmp_path) == {"alfa.example": ("ok", "00123455")}


def test_a_broken_page_is_not_an_empty_one(tmp_path):
    write_response(tmp_path / "a.warc", "https://alfa.example/", b"\xff" * 50, ("Content-Encoding", "zstd"))
    assert found(tmp_path) == {"alfa.example": ("unreachable", None)}


@pytest.mark.parametrize("http", [True, False])
def test_a_revisit_takes_its_page_from_any_file(tmp_path, http):
    digest = write_response(tmp_path / "b.warc", "https://alfa.example/", HOME)
    write_revisit(tmp_path / "a.warc", "https://alfa-brno.example/", digest, http)
    assert found(tmp_path) == dict.fromkeys(["alfa.example", "alfa-brno.example"], ("ok", "00123455"))


def test_a_revisit_without_its_original_says_so(tmp_path):
    write_response(tmp_path / "a.warc", "https://alfa.example/", HOME)
    for url in ("https://alfa.example/kontakt", "https://beta.example/"):
        write_revisit(tmp_path / "a.warc", url, "sha1:ELSEWHERE")
    write_revisit(tmp_path / "a.warc", "https://gama.example/logo.png", "sha1:ELSEWHERE", http=False)
    alfa, beta = firmy_crawler.extract(tmp_path)
    assert (alfa["status"], beta["status"]) == ("partial", "unreachable")
    assert alfa["status_detail"].startswith("https://alfa.example/kontakt: ")
