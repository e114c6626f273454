import os
import subprocess

import pytest

from tests.support.crawls import FIRMY, environment, read_output

pytestmark = pytest.mark.slow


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
    assert "servis-karter.example: the site may no longer belong" in demo.stdout
    assert [record["status"] for record in read_output(out / "prospects.jsonl")] == ["ok", "ok", "no_website"]
    customers = read_output(out / "customers.jsonl")
    found = {record["id"] for record in customers if record["found_by"]}
    assert found == {"kovo-spona.example", "autodilna-pist.example", "saldo-rozvaha.example"}
    assert [record["register"]["state"] for record in customers[-2:]] == ["in_liquidation", "active"]
    assert web.requests == [] and set(tmp_path.iterdir()) == {out, bare}


def test_the_users_own_command_runs_against_the_invented_web_of_either_week(web, tmp_path):
    def demo(*arguments):
        variables = environment(web) | {"FIRMY_STORE": "mine.sqlite", "PATH": os.defpath}
        return subprocess.run([*FIRMY, "demo", *arguments], cwd=tmp_path, env=variables, capture_output=True, text=True)

    fetch = "import urllib.request as r; print(r.urlopen('http://autodilna-pist.example/kontakt').read()); exit(3)"
    first = demo("--", "python", "-c", fetch)
    assert first.returncode == 3 and first.stdout.startswith("b'<!doctype") and "548 555 241" in first.stdout
    urls = "urls=autodilna-pist.example,caj-listek.example"
    second = demo("--week", "2", "--", "firmy", "crawl", "sites", "-a", urls, "-sDOWNLOAD_DELAY=0", "-O", "out.jsonl")
    assert second.returncode == 0, second.stderr
    garage, tea_shop = read_output(tmp_path / "out.jsonl")
    assert garage["phones"] == ["+420548555249"] and tea_shop["closure"]
    assert (tmp_path / "firmy.sqlite").exists() and not (tmp_path / "mine.sqlite").exists() and web.requests == []
    assert "there is no command nonesuch" in demo("--", "nonesuch").stderr
