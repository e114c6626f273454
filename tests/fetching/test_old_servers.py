"""Answers that are not HTTP to the letter, and that a browser reads all the same."""

import gzip
import random
import ssl
import zlib

import pytest
from scrapy.settings import Settings

from firmy_crawler.fetching.tls import tls_context
from firmy_crawler.scrapy_internals import repair_head
from tests.fetching.components import SHORT_WAITS
from tests.support.crawls import run_crawl
from tests.support.firms import details, ico, page
from tests.support.web import Raw, Reply, Web, redirect

BODY = page(f"<p>{'Děláme nábytek. ' * 20}</p>{details(0)}").encode()
LONG = page(f"<p>Děláme nábytek.</p><!-- {'poznámka ' * 70_000} -->{details(0)}").encode()
PACKED = gzip.compress(BODY)


def raw(*headers, body=BODY, lingers=False, status=b"HTTP/1.1 200 OK", end=b"\r\n"):
    return Raw(end.join([status, b"Content-Type: text/html", *headers, b"", body]), lingers)


def length(body=BODY, more=0):
    return b"Content-Length: %d" % (len(body) + more)


def cookie_gate(value):
    def answer(seen):
        if seen.headers.get("Cookie") == f"id={value}":
            return Reply(BODY)
        return Reply(status=302, headers={"Location": "/", "Set-Cookie": f"id={value}; path=/"})

    return answer


HOMES = {
    "repeated-length": raw(length(), length()),
    "listed-length": raw(length() + b", %d" % len(BODY)),
    "two-lengths": raw(length(more=-9), length()),
    "short-length": raw(length(more=-150)),
    "short-length-of-a-long-page": raw(length(LONG, -150), body=LONG),
    "short-length-and-stays": raw(length(more=-150), lingers=True),
    "long-length": raw(length(more=50)),
    "long-length-and-stays": raw(length(more=50), lingers=True),
    "long-length-packed": raw(length(), b"Content-Encoding: gzip", body=PACKED),
    "word-for-length": raw(b"Content-Length: unknown"),
    "length-with-chunks": raw(
        length(), b"Transfer-Encoding: chunked", body=b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY), lingers=True
    ),
    "no-last-chunk": raw(b"Transfer-Encoding: chunked", body=b"%x\r\n%s\r\n" % (len(BODY), BODY)),
    "no-colon": raw(b"this is no header", length()),
    "no-colon-and-stays": raw(b"this is no header", length(), lingers=True),
    "space-before-colon": raw(b"X-Powered By : PHP", b"Content-Length : %d" % len(BODY)),
    "many-headers": raw(*(b"X-Note-%d: a" % number for number in range(300)), length()),
    "bare-line-feeds": raw(length(), end=b"\n", status=b"HTTP/1.0 200 OK"),
    "bytes-after-gzip": Reply(PACKED + b"<!-- 0.2 s -->", headers={"Content-Encoding": "gzip"}),
    "x-gzip": Reply(PACKED, headers={"Content-Encoding": "x-gzip"}),
    "bare-deflate": Reply(zlib.compress(BODY, wbits=-15), headers={"Content-Encoding": "deflate"}),
    "cookie-with-slash": cookie_gate("a/b"),
    "cookie-with-equals": cookie_gate("YQ=="),
    "location-in-cp1250": redirect("/úvodní-stránka-č".encode("cp1250").decode("latin-1")),
    "location-in-utf-8": redirect("/č".encode().decode("latin-1")),
    "location-with-port": lambda seen: redirect(f"https://{seen.host.upper()}:443/%C4%8D#top"),
}
OTHER_PAGES = {"/%FAvodn%ED-str%E1nka-%E8": Reply(BODY), "/%C4%8D": Reply(BODY)}
BROKEN = {"cut-off": raw(length(), body=BODY[:-60]), "not-http": Raw(b"SSH-2.0-Server\r\n\r\n")}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web:
        for name, home in (HOMES | BROKEN).items():
            web.add(f"{name}.example", {"/": home} | OTHER_PAGES)
        urls = [*(f"{name}.example" for name in HOMES | BROKEN)]
        web.add("direct.localhost", {"/": HOMES["no-colon"]})
        urls.append(f"http://direct.localhost:{web.port}")
        yield run_crawl(tmp_path_factory.mktemp("old"), "sites", web=web, urls=",".join(urls), settings=SHORT_WAITS)


@pytest.mark.slow
@pytest.mark.parametrize("name", HOMES)
def test_is_read_to_its_end(crawled, name):
    record = crawled.by_id[f"{name}.example"]
    assert (record["status"], record["company_in"]) == ("ok", ico(0)), record["status_detail"]
    assert record["phones"] == ["+420603418100"]


@pytest.mark.slow
def test_without_a_proxy_too(crawled):
    assert crawled.records[-1]["company_in"] == ico(0)
    assert "Traceback" not in crawled.log


@pytest.mark.slow
@pytest.mark.parametrize("name", BROKEN)
def test_what_is_no_whole_page_is_not_taken_for_one(crawled, name):
    assert crawled.by_id[f"{name}.example"]["status"] == "unreachable"


@pytest.mark.slow
def test_a_repaired_head_holds_only_headers():
    generator = random.Random(3)
    pieces = [b"Content-Length", b"X-A", b":", b" ", b"12", b",", b"\r\n", b"\n", b"\r", b"\0", b"\xe8", b"chunked"]
    for _ in range(3000):
        head, _ = repair_head(b"HTTP/1.1 200 OK\r\n" + b"".join(generator.choices(pieces, k=12)))
        lines = head.removesuffix(b"\r\n\r\n").splitlines()[1:]
        assert all(b": " in line and b"\0" not in line and not line.startswith(b"Content-Length:") for line in lines)


def test_tls_without_secure_renegotiation():
    """The hello of a TLS 1.2 server that has no extensions, after which a client either goes on or gives up."""
    hello = b"\x03\x03" + bytes(range(32)) + b"\x00" + b"\xc0\x2f" + b"\x00"
    record = b"\x16\x03\x03\x00\x2a" + b"\x02\x00\x00\x26" + hello
    incoming = ssl.MemoryBIO()
    client = tls_context(Settings()).wrap_bio(incoming, ssl.MemoryBIO(), server_hostname="old.example")
    for received in (b"", record):
        incoming.write(received)
        with pytest.raises(ssl.SSLWantReadError):
            client.do_handshake()
    assert incoming.pending == 0
