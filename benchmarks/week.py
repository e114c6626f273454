"""Times the merged export, the changes and the weekly workbook on an invented CRM list of two weeks.

    python benchmarks/week.py FOLDER [--rows 5000,50000] [--only merged,changes]

A tenth of the rows have no website, a third lack a phone or an e-mail, and in the second week one site in ten has
another phone, one in fifty is down and one row in a hundred is new. Each store is made in FOLDER once, and then kept.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from processes import FIRMY, measure, print_header

from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Evidence
from firmy_crawler.store.database import Store
from firmy_crawler.store.leads import LeadWriter
from firmy_crawler.store.runs import list_runs, start_run, update_run
from firmy_crawler.store.saving import SiteWriter
from firmy_crawler.store.schema import now

COMMANDS = {
    "plain csv": ["export", "-o", "plain.csv"],
    "merged csv": ["export", "--merged", "-o", "merged.csv"],
    "merged xlsx": ["export", "--merged", "-o", "merged.xlsx"],
    "changed csv": ["export", "--changed", "-o", "changed.csv"],
    "changes csv": ["changes", "-o", "changes.csv"],
    "workbook, first week": ["export", "--run", "1", "-o", "first.xlsx:lean"],
    "workbook with changes": ["export", "-o", "second.xlsx:lean"],
}


def crm_row(number: int) -> dict[str, str]:
    return {
        "CRM id": f"C{number}",
        "Firma": f"Truhlářství {number} s.r.o.",
        "IČO": "",
        "Web": f"firma{number}.cz" if number % 10 else "",
        "Telefon": f"+420{601_000_000 + number}" if number % 6 else "",
        "E-mail": f"info@firma{number}.cz" if number % 6 != 1 else "",
        "Ulice": f"Vzorová {number % 200 + 1}",
        "Město": "Brno",
        "Obchodník": "Jana",
    }


def site_record(number: int, week: int) -> Company:
    site, crawled_at = f"firma{number}.cz", now().isoformat(timespec="seconds")
    if week and number % 50 == 1:
        return Company(site, f"https://{site}/", crawled_at=crawled_at, status="unreachable")
    values = {
        "company_name": f"Truhlářství {number} s.r.o.",
        "company_in": f"{number:08}",
        "company_address": f"Vzorová {number % 200 + 1}, 602 00 Brno",
        "phones": [f"+420{(602_000_000 if week and number % 10 == 2 else 601_000_000) + number}"],
        "emails": [f"info@{site}"],
    }
    singles = {name: value[0] if isinstance(value, list) else value for name, value in values.items()}
    evidence = {name: [Evidence(one, f"https://{site}/kontakt", one, "regex", 0.97)] for name, one in singles.items()}
    return Company(site, f"https://{site}/", crawled_at=crawled_at, city="Brno", evidence=evidence, **values)


def fill_store(location: str, count: int) -> None:
    store = Store(location, create=True)
    for week in range(len(list_runs(store)), 2):
        run = start_run(store, "benchmark", "sites", {"urls": f"crm-{week}.xlsx"}, False)
        leads, writer = LeadWriter(store, run.id, lambda _: False), SiteWriter(store, run)
        first = week * count // 100
        rows = {number: crm_row(number) for number in range(first, first + count)}
        for row in rows.values():
            leads.add(Lead(row["Web"] or None, row=row))
        leads.finish()
        for number, row in rows.items():
            if row["Web"]:
                writer.add(row["Web"], site_record(number, week), [], [])
            if number % 500 == 0:
                writer.flush()
        writer.flush()
        update_run(store, run.id, finished_at=now())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", default="5000,50000", help="the sizes of the list, separated by commas")
    parser.add_argument("--only", default="", help="the beginnings of the names to time, separated by commas")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for count in map(int, options.rows.split(",")):
        store = str(options.folder.resolve() / f"week-{count}.sqlite")
        # In a process of its own, because a child's peak memory would include what its parent held.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(fill_store, store, count).result()
        print_header(f"{count:,} rows")
        for name, command in COMMANDS.items():
            if name.startswith(tuple(options.only.split(","))):
                measure(name, [*FIRMY, *command, "--store", store], options.folder)


if __name__ == "__main__":
    main()
