"""Times the exports, the report, `correct`, `changes`, `related` and `evaluate` on a store of invented sites.

    python benchmarks/exports.py FOLDER [--sites 100000] [--store URL] [--only xlsx,report]

The store has two runs. It is made in FOLDER on first use, which takes some minutes, and then kept.
`correct` and `evaluate` read what the exports wrote there.
"""

import argparse
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from processes import FIRMY, measure, print_header

from firmy_crawler.record import Company, Evidence

# In the order of their frequency in the generated text.
KNOWN_WORDS = ["služby", "kvalita", "výroba", "pekárna", "čerpadlo"]
SYLLABLES = "ba če do fi hu ja ko lá me ni po ři sa tu vy ze stro kla dře mlý pra vod nák tel".split()  # noqa: SIM905
WORDS_A_SITE = 1200  # about 10 kB


def invented_sites(count: int) -> Iterator[tuple[Company, list[str]]]:
    generator = random.Random(1)
    lexicon = ["".join(generator.choices(SYLLABLES, k=generator.randint(2, 4))) for _ in range(50_000)]
    for rank, word in enumerate(KNOWN_WORDS):
        lexicon[6**rank] = word
    zipf = list(accumulate(1 / rank for rank in range(1, len(lexicon) + 1)))
    for number in range(count):
        site, word = f"firma{number}.cz", generator.choice(lexicon).title()
        seat = f"{generator.choice(lexicon).title()}ova {generator.randint(1, 200)}, 602 00 Brno"
        values = {
            "company_name": f"{word} {generator.choice(lexicon)} s.r.o.",
            "trade_name": word,
            "company_in": f"{number // 2:08}",
            "company_address": "Věžová 1200/8, 110 00 Praha 1" if number % 25 == 0 else seat,
            "opening_hours": dict.fromkeys(["Mo", "Tu", "We", "Th", "Fr"], "08:00-16:00"),
            "phones": [f"+420{generator.randint(601_000_000, 608_000_000)}" for _ in range(2)],
            "emails": [f"info@{site}"],
            "facebook": f"https://www.facebook.com/firma{number}",
        }
        evidence = {
            name: [
                Evidence(one, f"https://{site}/kontakt", f"Kontakt: {one}", "regex", 0.97)
                for one in (value if isinstance(value, list) else [value])
            ]
            for name, value in values.items()
        }
        texts = [" ".join(generator.choices(lexicon, cum_weights=zipf, k=WORDS_A_SITE // 3)) for _ in range(3)]
        yield Company(site, f"https://{site}/", city="Brno", evidence=evidence, **values), texts


def fill_store(location: str, count: int) -> None:
    from firmy_crawler.items import Lead
    from firmy_crawler.store.database import Store
    from firmy_crawler.store.leads import LeadWriter
    from firmy_crawler.store.runs import list_runs, start_run, update_run
    from firmy_crawler.store.saving import SiteWriter
    from firmy_crawler.store.schema import now

    store = Store(location, create=True)
    for week in range(len(list_runs(store)), 2):
        run = start_run(store, "benchmark", "sites", {}, False)
        leads, writer = LeadWriter(store, run.id, lambda _: False), SiteWriter(store, run)
        for number in range(count):
            leads.add(Lead(f"firma{number}.cz", row={"Číslo": str(number), "Web": f"firma{number}.cz"}))
        leads.finish()
        for number, (company, texts) in enumerate(invented_sites(count)):
            changed = week == 0 and number % 10 == 0
            company.crawled_at = now().isoformat(timespec="seconds")
            writer.add(company.id, replace(company, emails=[]) if changed else company, texts, [])
            if number % 50 == 0:
                writer.flush()
        writer.flush()
        update_run(store, run.id, finished_at=now())


def commands(store: str) -> dict[str, list[str]]:
    exports = {name: f"out.{name}" for name in ("jsonl", "json", "csv", "xlsx", "parquet")}
    exports |= {"excel": "excel.csv:excel", "lean": "lean.xlsx:lean"}
    on_store = {
        **{name: ["export", "-o", target] for name, target in exports.items()},
        "filtered": ["export", "-o", "some.csv", "--where", "city=Praha", "--has", "email", "--lacks", "differs"],
        "correct xlsx": ["correct", "out.xlsx"],
        "correct csv": ["correct", "out.csv"],
        "report": ["report", "-o", "report.html"],
        "changes": ["changes", "-o", "changes.csv"],
        "related company": ["related", "firma0.cz"],
        "related common word": ["related", KNOWN_WORDS[0]],
        "related rare word": ["related", KNOWN_WORDS[-1]],
        "related two words": ["related", *KNOWN_WORDS[1:3]],
    }
    evaluate = {"evaluate": ["evaluate", "out.jsonl", "out.jsonl"]}
    return {name: [*command, "--store", store] for name, command in on_store.items()} | evaluate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, default=100_000)
    parser.add_argument("--store", help="an empty PostgreSQL database, in place of SQLite")
    parser.add_argument("--only", default="", help="the beginnings of the names to time, separated by commas")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    store = options.store or str(options.folder.resolve() / f"{options.sites}.sqlite")
    # In a process of its own, because a child's peak memory would include what its parent held.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(fill_store, store, options.sites).result()
    print_header(f"{options.sites:,} sites")
    for name, command in commands(store).items():
        if name.startswith(tuple(options.only.split(","))):
            measure(name, [*FIRMY, *command], options.folder)


if __name__ == "__main__":
    main()
