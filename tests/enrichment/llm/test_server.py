"""The second reader with a server: its costs, its failures and its secrets."""

import asyncio
import json
import re
import signal
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from firmy_crawler import api
from firmy_crawler.enrichment.llm.digest import digest_of
from firmy_crawler.enrichment.llm.reader import MAX_FAILURES, SecondReader
from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.items import Page, Site
from firmy_crawler.runs.arguments import Options
from tests.support.chat import TOKENS, Chat
from tests.support.crawls import finish_crawl, read_output, run_crawl, run_firmy, start_crawl, wait_until
from tests.support.firms import add_firms, details, ico, page
from tests.support.web import Reply

pytestmark = pytest.mark.slow

KEY = "sk-invented-4711"


def right_answer(text):
    number = int(re.search(r"Hoblík (\d+)", text)[1])
    return {"company_name": f"Hoblík {number} s.r.o.", "company_in": ico(number), "phones": [f"603418{number + 100}"]}


@pytest.fixture
def read(tmp_path):
    def read(count=1, model="model", limit=None, store=str(tmp_path / "firmy.sqlite"), extra=""):
        hosts = [f"hoblik-{number}.example" for number in range(count)]
        sites = [Site(host, [Page(f"https://{host}/", page(details(at) + extra))]) for at, host in enumerate(hosts)]

        async def read_all():
            reader = SecondReader(model, limit, store)
            await asyncio.gather(*(reader.read(extract_site(site), digest_of(site)) for site in sites))
            await reader.close()

        asyncio.run(read_all())
        return [site.company for site in sites]

    return read


def test_only_a_new_digest_or_model_is_paid_for(chat, read, store_location):
    chat.answer = right_answer
    changes = [{}, {}, {"model": "another"}, {"extra": "<p>Otevřeno Po–Pá 8–16</p>"}]
    companies = [read(store=store_location, **change)[0] for change in changes]
    assert [company.llm_tokens for company in companies] == [TOKENS, 0, TOKENS, TOKENS]
    assert companies[0].evidence == companies[1].evidence and len(chat.requests) == 3


def test_the_token_limit_holds_and_the_next_run_reads_on(chat, read):
    chat.answer = right_answer
    companies = read(12, limit=8 * TOKENS)
    statuses = [company.llm_status for company in companies]
    assert set(statuses) == {"read", "limit"} and len(chat.requests) == statuses.count("read") <= 8
    assert {company.llm_status for company in read(12)} == {"read"} and len(chat.requests) == 12


def trickle():
    for _ in range(100):
        time.sleep(0.1)
        yield b" "


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(f'{{"error": {{"message": "wrong key {KEY}"}}}}', 401), "failed"),
        (Reply(status=500), "failed"),
        (Reply("<html>", headers={"Content-Type": "text/html"}), "failed"),
        (Reply("{"), "failed"),
        (Reply('{"choices": []}'), "failed"),
        (Reply("[7]"), "failed"),
        (Reply(trickle()), "failed"),
        (Reply('{"choices": [{"message": {"content": "{\\"phones\\": []}"}, "finish_reason": "length"}]}'), "invalid"),
        (f"Your key is {KEY}.", "invalid"),
    ],
)
def test_a_bad_server_leaves_our_record_and_is_asked_again(chat, read, monkeypatch, caplog, reply, status):
    monkeypatch.setenv("FIRMY_LLM_SECONDS", "1")
    monkeypatch.setenv("FIRMY_LLM_KEY", KEY)
    caplog.set_level("DEBUG")
    chat.answer = lambda text: reply
    [company] = read()
    assert (company.llm_status, company.company_in, company.phones) == (status, ico(0), ["+420603418100"])
    assert KEY not in caplog.text + repr(company)
    chat.answer = right_answer
    assert read()[0].llm_status == "read"


def test_a_dead_server_is_left_alone(chat, read, monkeypatch):
    monkeypatch.setenv("FIRMY_LLM_REQUESTS", "1")
    chat.answer = lambda text: Reply(status=404)
    assert {company.llm_status for company in read(12)} == {"failed"}
    assert len(chat.requests) == MAX_FAILURES


def test_a_reasoning_model_gets_the_parameters_that_it_knows(chat, read):
    refusal = Reply('{"error": {"message": "Unsupported parameter", "param": "max_tokens"}}', 400)
    chat.answer = lambda text: refusal if "max_tokens" in chat.requests[-1] else right_answer(text)
    assert read()[0].llm_status == "read"
    assert "max_completion_tokens" in chat.requests[-1]


def test_no_other_server_is_asked_and_no_other_key_is_sent(chat, read, monkeypatch):
    with Chat() as other:
        for name in ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]:
            monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
        for name in ["OPENAI_BASE_URL", "http_proxy"]:
            monkeypatch.setenv(name, other.url)
        for name in ["no_proxy", "NO_PROXY"]:
            monkeypatch.delenv(name, raising=False)
        chat.answer = lambda text: Reply(status=307, headers={"Location": f"{other.url}/chat/completions"})
        assert read()[0].llm_status == "failed"
        assert len(chat.requests) == 1 and KEY not in repr(chat.headers)
        for address in ["", " ", "127.0.0.1:1", f"http://me:{KEY}@127.0.0.1:1", "http://127.0.0.1:port"]:
            monkeypatch.setenv("FIRMY_LLM_URL", address)
            with pytest.raises(FirmyError, match="FIRMY_LLM_URL") as raised:
                SecondReader("model", None, None)
            assert KEY not in str(raised.value)
        assert not other.requests


def test_a_crawl_is_read_once_and_forgotten(chat, web, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMY_LLM_KEY", KEY)
    chat.answer = lambda text: "?" if "hoblik-2" in text else right_answer(text)
    urls = ",".join(add_firms(web, 3))
    options = {"llm": "model", "jobs": 2, "save_pages": "pages.jsonl", "settings": {"LOG_LEVEL": "DEBUG"}}
    crawl = run_crawl(tmp_path, "sites", web=web, urls=urls, **options)
    assert [record["llm_status"] for record in crawl.records] == ["read", "read", "invalid"], crawl.log
    assert "3,000 tokens used" in crawl.log and "Not read by the model: 1." in crawl.log
    assert {headers["authorization"] for headers in chat.headers} == {f"Bearer {KEY}"}

    for source in (["pages.jsonl", "--jobs", 2], ["--run", 1]):
        done = run_firmy(tmp_path, "extract", *source, "--llm", "model", "-o", "again.jsonl")
        assert [record["llm_tokens"] for record in read_output(tmp_path / "again.jsonl")] == [0, 0, TOKENS], done.stderr
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]

    assert run_firmy(tmp_path, "forget", "hoblik-0.example", "--yes").returncode == 0
    done = run_firmy(tmp_path, "extract", "pages.jsonl", "--llm", "model")
    assert [json.loads(line)["llm_status"] for line in done.stdout.splitlines()] == ["forgotten", "read", "invalid"]
    assert ico(0).encode() not in Path(tmp_path, "firmy.sqlite").read_bytes()


def test_an_interrupt_does_not_wait_for_the_model_and_loses_no_answer(chat, web, tmp_path):
    released = threading.Event()
    chat.answer = lambda text: ("hoblik-0" in text or released.wait(300)) and right_answer(text)
    options = {"web": web, "urls": ",".join(add_firms(web, 3)), "llm": "model"}
    process = start_crawl(tmp_path, "sites", **options)
    wait_until(lambda: len(chat.requests) == 3)
    with closing(sqlite3.connect(tmp_path / "firmy.sqlite")) as store:
        wait_until(lambda: store.execute("SELECT 1 FROM llm_answers").fetchall())
    process.send_signal(signal.SIGINT)
    code = finish_crawl(tmp_path, process).code
    released.set()
    crawl = run_crawl(tmp_path, "sites", **options)
    assert (code, [record["llm_status"] for record in crawl.records]) == (130, ["read"] * 3), crawl.log
    assert len(chat.requests) == 5


def test_a_crawl_without_the_address_stops_before_any_request(web, tmp_path, monkeypatch):
    monkeypatch.delenv("FIRMY_LLM_URL", raising=False)
    crawl = run_crawl(tmp_path, "sites", web=web, urls=add_firms(web, 1)[0], llm="model")
    assert (crawl.code, web.requests) == (1, [])
    assert "FIRMY_LLM_URL" in crawl.log and "Traceback" not in crawl.log


def test_a_question_in_plain_words_needs_a_model():
    ask = {"pumps": {"question": "Montuje čerpadla?"}}
    for command in (
        lambda: Options.parse({"ask": '[pumps]\nquestion = "Čerpadla?"'}),
        lambda: api.extract([], ask=ask),
    ):
        with pytest.raises(FirmyError, match=r"pumps.*llm=MODEL"):
            command()
