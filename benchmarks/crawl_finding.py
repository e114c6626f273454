"""Looks for the websites of labelled companies from their name, IČO and town, through a loopback server.

    python benchmarks/crawl_finding.py PAGES TRUTH

Each company is in the list twice: as itself, and as a namesake in the same town with another IČO.
"""

import argparse
import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path

from crawl import CRAWL, proxy, started
from stdnum.cz.dic import calc_check_digit_legal


def rows_of(truth: Path) -> list[tuple[str, dict]]:
    """Each line of the list, with the labels of the site that it should get."""
    labelled = [site for site in map(json.loads, truth.read_bytes().splitlines()) if site["company_in"]]
    rows = []
    for number, site in enumerate(labelled, 2_710_000):
        name = site["company_name"] or site["trade_name"]
        town = re.sub(r"\d{3} ?\d\d", "", (site["company_address"] or "").rpartition(",")[2]).strip()
        rows.append((f"{name}\t{site['company_in']}\t{town}", site))
        rows.append((f"{name}\t{number}{calc_check_digit_legal(str(number))}\t{town}", {}))
    return rows


def main(pages: Path, truth: Path) -> None:
    rows = rows_of(truth)
    with proxy(pages) as url, started(CRAWL, ["name\tIČO\ttown", *(line for line, _ in rows)], url) as (crawl, folder):
        if crawl.wait():
            sys.exit("the crawl failed")
        with (folder / "companies.csv").open(encoding="utf-8-sig") as file:
            found = [row["id"] if row["found_by"] else None for row in csv.DictReader(file)]
    pairs = [(site, got) for (_, site), got in zip(rows, found, strict=True)]
    sought = Counter(site["org_type"] for site, _ in pairs if site)
    right = Counter(site["org_type"] for site, got in pairs if site and got == site["id"])
    for kind, count in sought.most_common():
        print(f"{kind}: {right[kind]} of {count}")
    print(f"all: {right.total()} of {sought.total()}")
    print(f"wrong: {sum(got not in (None, site.get('id')) for site, got in pairs)} of {len(rows)} rows")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("truth", type=Path)
    arguments = parser.parse_args()
    main(arguments.pages, arguments.truth)
