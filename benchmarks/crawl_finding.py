"""Looks for the websites of labelled companies from their name, IČO and town, through a loopback server.

    python benchmarks/crawl_finding.py PAGES TRUTH [--proxy URL]

There are three crawls, with a row for each company: itself; a namesake in the same town with another IČO; and an
invented firm elsewhere, whose name leads to the company's domain, which is a live stranger to it.
--proxy names another server of PAGES on loopback.
"""

import argparse
import csv
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Self

from crawl import CRAWL, HERE, proxy, started
from scrapy import Request, signals
from scrapy.crawler import Crawler
from stdnum.cz.dic import calc_check_digit_legal

from firmy_crawler.domains import site_id


class RequestLog:
    """A Scrapy extension that writes down the site of each request, answered or not."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals.connect((log := cls()).write, signals.request_reached_downloader)
        return log

    def write(self, request: Request) -> None:
        with Path("requests.txt").open("a") as file:
            print(site_id(request.url), file=file)


def name_and_town(site: dict) -> str:
    town = re.sub(r"\d{3} ?\d\d", "", (site["company_address"] or "").rpartition(",")[2]).strip()
    return f"{site['company_name'] or site['trade_name']}\t{town}"


def search(names_and_towns: Iterable[str], icos: list[str], proxy_url: str) -> tuple[list[str | None], Counter[str]]:
    """Returns the site that each row got, and the number of requests by site."""
    lines = ["name\ttown\tIČO", *map("\t".join, zip(names_and_towns, icos, strict=True))]
    command = [*CRAWL, "-s", 'EXTENSIONS={"crawl_finding.RequestLog": 0}']
    with started(command, lines, proxy_url) as (crawl, folder):
        if crawl.wait():
            sys.exit("the crawl failed")
        with (folder / "companies.csv").open(encoding="utf-8-sig") as file:
            found = [row["id"] if row["found_by"] else None for row in csv.DictReader(file)]
        return found, Counter((folder / "requests.txt").read_text().split())


def main(pages: Path, truth: Path, proxy_url: str | None) -> None:
    os.environ["PYTHONPATH"] = str(HERE)  # so that the crawl can import RequestLog
    sites = [site for site in map(json.loads, truth.read_bytes().splitlines()) if site["company_in"]]
    other_icos = [
        f"{number}{calc_check_digit_legal(str(number))}" for number in range(2_710_000, 2_710_000 + len(sites))
    ]
    with nullcontext(proxy_url) if proxy_url else proxy(pages) as url:
        found, requests = search(map(name_and_town, sites), [site["company_in"] for site in sites], url)
        for_namesakes, namesakes_requests = search(map(name_and_town, sites), other_icos, url)
        invented = (f"{site['id'].partition('.')[0]} Holding a.s.\tVejprty" for site in sites)
        for_invented, invented_requests = search(invented, other_icos, url)
    right = Counter(site["org_type"] for site, got in zip(sites, found, strict=True) if got == site["id"])
    for kind, count in Counter(site["org_type"] for site in sites).most_common():
        print(f"{kind}: {right[kind]} of {count}")
    print(f"all: {right.total()} of {len(sites)}")
    wrong = [got for site, got in zip(sites, found, strict=True) if got not in (None, site["id"])]
    wrong += filter(None, for_namesakes + for_invented)
    print(f"wrong: {len(wrong)} of {3 * len(sites)} rows", *wrong)
    print(f"requests a row: {requests.total() / len(sites):.1f}")
    print(f"requests a row that has no site: {namesakes_requests.total() / len(sites):.1f}")
    for kind, by_site in [("a namesake's site", namesakes_requests), ("a live stranger", invented_requests)]:
        counts = [count for site in sites if (count := by_site[site["id"]])]
        print(f"requests to {kind}: {sum(counts) / len(counts):.1f}, and at most {max(counts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--proxy")
    arguments = parser.parse_args()
    main(arguments.pages, arguments.truth, arguments.proxy)
