import os
import subprocess
from urllib.request import ProxyHandler, Request, build_opener

from firmy_crawler.demo.world import demo_world
from tests.support.crawls import FIRMY, environment, read_output


def test_the_demo_crawls_its_invented_web_whatever_the_users_proxies(web, tmp_path):
    proxies = {"HTTP_PROXY": web.url, "ALL_PROXY": web.url, "no_proxy": "localhost", "FIRMY_STORE": "mine.sqlite"}
    bare = tmp_path / "bare"  # as if the extra `places` were not installed
    bare.mkdir()
    (bare / "pyarrow.py").write_text("raise ImportError")
    proxies["PYTHONPATH"] = f"{bare}{os.pathsep}{environment()['PYTHONPATH']}"
    out = tmp_path / "100% ukázka"
    demo = subprocess.run(
        [*FIRMY, "demo", "--out", out],
        cwd=tmp_path,
        env=environment(web) | proxies,
        capture_output=True,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stderr
    records = {record["id"]: record for record in read_output(out / "demo.jsonl")}
    assert sorted(record["status"] for record in records.values()) == ["no_website", *["ok"] * 12, "robots"]
    assert all(name in demo.stdout for name in records)
    assert records["kovo-spona.example"]["company_name"] == "ŠPONA, spol. s r.o."
    assert len(records["pekarna-krupka.example"]["listings"]) == 2
    assert records["penzion-veverky.example"]["aliases"] == ["u-veverek.example"]
    assert records["suk-hoblik.example"]["answers"]["hiring"] and "čaj rozvážíme sami" in demo.stdout
    assert "Lístek Trade" in (out / "demo.html").read_text(encoding="utf-8") and (out / "demo.xlsx").is_file()
    garages = {record["company_name"] or record["trade_name"]: record for record in read_output(out / "garages.jsonl")}
    assert len(garages) == 6 and garages["Autoopravna U Heveru"]["status"] == "no_website"
    assert "Servis Karter" in garages["Bleskem finance a.s."]["status_detail"]
    assert garages["Servis Karter"]["status"] == "no_website"
    assert [record["status"] for record in read_output(out / "prospects.jsonl")] == ["ok", "ok", "no_website"]
    customers = read_output(out / "customers.jsonl")
    found = {record["id"] for record in customers if record["found_by"]}
    assert found == {"kovo-spona.example", "autodilna-pist.example", "saldo-rozvaha.example"}
    assert [record["register"]["state"] for record in customers[-2:]] == ["in_liquidation", "active"]
    assert web.requests == [] and set(tmp_path.iterdir()) == {out, bare}


def test_the_second_week_differs(tmp_path):
    def contacts():
        request = Request("http://autodilna-pist.example/kontakt")
        request.set_proxy(world.environment["http_proxy"].removeprefix("http://"), "http")
        with build_opener(ProxyHandler({})).open(request) as response:
            return response.read().decode()

    with demo_world(tmp_path) as world:
        assert "548 555 241" in contacts()
        world.week = 2
        assert "548 555 249" in contacts()
