import subprocess

from tests.support.crawls import FIRMY, environment, read_output


def test_the_demo_crawls_its_invented_web_whatever_the_users_proxies(web, tmp_path):
    proxies = {"HTTP_PROXY": web.url, "ALL_PROXY": web.url, "no_proxy": "localhost", "FIRMY_STORE": "mine.sqlite"}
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
    assert "Lístek Trade" in (out / "demo.html").read_text(encoding="utf-8") and (out / "demo.xlsx").is_file()
    assert web.requests == [] and list(tmp_path.iterdir()) == [out]
