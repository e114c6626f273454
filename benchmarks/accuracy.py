"""Accuracy on labelled sites that the models were not trained on. TRUTH is JSON Lines.

python benchmarks/accuracy.py held-out PAGES TRUTH [--peer RECORDS]   each method, on the quarter that is set aside
python benchmarks/accuracy.py folds PAGES TRUTH [--peer RECORDS]      the same, cross-validated by site on all sites
python benchmarks/accuracy.py floors PAGES TRUTH                      fails if the shipped models fall below the floors
"""

import argparse
import hashlib
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from firmy_crawler.analysis.evaluation import evaluate
from firmy_crawler.extraction.candidates.social import NETWORKS
from firmy_crawler.extraction.stages import METHODS, extract_site
from firmy_crawler.sources.saved.pages import read_sites
from firmy_crawler.sources.saved.records import read_records
from firmy_crawler.training.examples import prepare, right_answer
from firmy_crawler.training.train import real_examples, train_models

# The shipped models have seen these sites, so the floors catch regressions and say nothing of accuracy on others.
FLOORS = {
    "core mean": 0.91,
    "name, exact": 0.85,
    "IČO": 0.96,
    "seat": 0.96,
    "other addresses": 0.73,
    "opening hours": 0.93,
    "phones": 0.94,
    "e-mails": 0.94,
    "social profiles": 0.96,
    "industry": 0.97,
    "org_type": 0.88,
    "whole record right": 0.66,
}
MOST_STAFF = 0.12


def figures(records, truth):
    result = evaluate(records, truth)
    field = result.fields
    social = [field[name] for name in NETWORKS if name in field]
    return {
        "core mean": result.core_mean,
        "name, exact": field["company_name"].exact,
        "IČO": field["company_in"].agreement,
        "seat": field["company_address"].agreement,
        "seat, exact": field["company_address"].exact,
        "other addresses": field["addresses"].agreement,
        "opening hours": field["opening_hours"].agreement,
        "phones": field["phones"].agreement,
        "e-mails": field["emails"].agreement,
        "social profiles": sum(score.agreement * score.count for score in social)
        / sum(score.count for score in social),
        "industry": field["industry"].exact,
        "org_type": field["org_type"].exact,
        "whole record right": result.whole_record,
        "staff contacts let through": result.staff_let_through,
    }


def quarters(truth):
    """The first is the one set aside. A hash of the id picks them, so they do not depend on the files' order."""
    ids = sorted((row["id"] for row in truth), key=lambda site: hashlib.sha256(site.encode()).hexdigest())
    return [set(ids[len(ids) * index // 4 : len(ids) * (index + 1) // 4]) for index in range(4)]


def unseen(pages, truth, ids, records, answers, page_types):
    """Trains on all sites but `ids`, and adds what each method makes of those."""
    labels = {row["id"]: row for row in truth}
    with tempfile.TemporaryDirectory() as name:
        train_models(real_examples((site for site in read_sites(pages) if site.id not in ids), truth), Path(name))
        for method in METHODS:
            for site in (site for site in read_sites(pages) if site.id in ids):
                records[method].append(extract_site(site, method, Path(name)))
                if method == "all":
                    example = prepare(site, labels[site.id], True)
                    chosen = [option for option in site.options if option.chosen and option.answers]
                    answers += [
                        (one.confidence, right_answer(example, one, one.field))
                        for one in chosen
                        if one.field != "trade_name"
                    ]
                    wanted = labels[site.id].get("page_types", {})
                    page_types += [page.document.kind == wanted.get(page.url) for page in site.pages]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["held-out", "folds", "floors"])
    parser.add_argument("pages", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--peer", type=Path, help="another program's records, for a column of their own")
    parser.add_argument("--without", type=Path, help="a file of the ids of sites to leave out")
    arguments = parser.parse_args()
    left_out = set(arguments.without.read_text().split()) if arguments.without else set()
    truth = [json.loads(line) for line in arguments.truth.read_text(encoding="utf-8").split("\n") if line]
    truth = [row for row in truth if row["id"] not in left_out]
    if arguments.mode == "floors":
        found = figures([extract_site(site) for site in read_sites(arguments.pages) if site.id not in left_out], truth)
        print(*(f"{name}: {value:.3f}" for name, value in found.items()), sep="\n")
        low = [name for name, floor in FLOORS.items() if found[name] < floor]
        low += ["staff contacts let through"] * (found["staff contacts let through"] > MOST_STAFF)
        sys.exit(f"Worse than the floor: {', '.join(low)}" if low else 0)

    tested = quarters(truth)[: 1 if arguments.mode == "held-out" else 4]
    records, answers, page_types = {method: [] for method in METHODS}, [], []
    for ids in tested:
        unseen(arguments.pages, truth, ids, records, answers, page_types)
    if arguments.peer:
        records = {"peer": list(read_records(arguments.peer))} | records
    truth = [row for row in truth if any(row["id"] in ids for ids in tested)]
    columns = {name: figures(found, truth) for name, found in records.items()}
    print(f"| {len(truth)} sites | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for row in columns["all"]:
        print(f"| {row} | {' | '.join(f'{column[row]:.3f}' for column in columns.values())} |")
    print(f"page types right: {mean(page_types):.3f}")
    for low, high in ((0.5, 0.8), (0.8, 0.95), (0.95, 1.01)):
        band = [(confidence, bool(right)) for confidence, right in answers if low <= confidence < high]
        said, right = map(mean, zip(*band, strict=True))
        print(f"confidence {low} to {min(high, 1)}: {len(band)} values, said {said:.2f}, right {right:.2f}")


if __name__ == "__main__":
    main()
