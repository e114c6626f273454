"""Accuracy on labelled sites. PAGES and TRUTH are as for `firmy train`.

python benchmarks/accuracy.py score PAGES TRUTH    each method with the shipped models, on sites new to them
python benchmarks/accuracy.py folds PAGES TRUTH    the same, cross-validated: each quarter by models fitted on the rest
python benchmarks/accuracy.py floors PAGES TRUTH   fails if the cross-validated figures fall below the floors

It prints only totals, never a site or a miss, so `score --only FILE` can score sites that must stay unseen.
"""

import argparse
import hashlib
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean, quantiles

from firmy_crawler.analysis.agreement import items
from firmy_crawler.analysis.evaluation import CORE, evaluate
from firmy_crawler.enrichment.doubts import to_check
from firmy_crawler.extraction.candidates.social import NETWORKS
from firmy_crawler.extraction.stages import METHODS, extract_site
from firmy_crawler.sources.saved.pages import read_sites
from firmy_crawler.sources.saved.records import read_companies, read_labels
from firmy_crawler.training.examples import invented_examples, real_examples, written_examples
from firmy_crawler.training.train import train_models

# Each floor is a little below the cross-validated figure in docs/reference/accuracy.md, which a refit moves by
# about 0.01. The shares of marked rows and of errors move by more.
FLOORS = {
    "core mean": 0.932,
    "whole record right": 0.68,
    "name, exact": 0.87,
    "IČO": 0.97,
    "seat": 0.97,
    "other addresses": 0.8,
    "opening hours": 0.94,
    "phones": 0.94,
    "e-mails": 0.955,
    "social profiles": 0.955,
    "errors pointed at": 0.5,
    "industry": 0.83,
    "org_type": 0.87,
}
CEILINGS = {"staff contacts let through": 0.08, "rows marked": 0.38}
BANDS = ((0.5, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1.01), (0.9, 1.01))
RESAMPLES = 300


def figures(records, truth):
    """Returns every figure of the table, by the name of its row."""
    result = evaluate(records, truth)
    field = result.fields
    social = [field[name] for name in NETWORKS if name in field]

    def of(name, measure="agreement"):
        return getattr(field[name], measure) if name in field else 0.0

    return {
        "core mean": result.core_mean,
        "whole record right": result.whole_record,
        "name, exact": of("company_name", "exact"),
        "IČO": of("company_in"),
        "seat": of("company_address"),
        "seat, exact": of("company_address", "exact"),
        "other addresses": of("addresses"),
        "opening hours": of("opening_hours"),
        "phones": of("phones"),
        "e-mails": of("emails"),
        "social profiles": sum(one.agreement * one.count for one in social) / max(1, sum(one.count for one in social)),
        "staff contacts let through": result.staff_let_through,
        **doubt_figures(records, truth),
        "industry": of("industry", "exact"),
        "org_type": of("org_type", "exact"),
    }


def doubt_figures(records, truth):
    """Returns the share of rows with a field in `to_check`, and the share of wrong or missing core fields in it."""
    labels, marked, errors = {row["id"]: row for row in truth}, [], []
    for record in (record for record in records if record.id in labels):
        fields, label = to_check(record), labels[record.id]
        marked.append(bool(fields))
        errors += [
            name in fields for name in CORE if items(name, getattr(record, name)) != items(name, label.get(name))
        ]
    return {"rows marked": mean(marked), "errors pointed at": mean(errors or [1.0])}


def intervals(records, truth):
    """Returns each figure's 95% bootstrap interval, from drawing the sites again."""
    random, by_id, draws = Random(0), {record.id: record for record in records}, []
    for _ in range(RESAMPLES):
        drawn = list(enumerate(random.choices(truth, k=len(truth))))
        found = [replace(by_id[row["id"]], id=f"{number}.cz") for number, row in drawn]
        draws.append(figures(found, [row | {"id": f"{number}.cz"} for number, row in drawn]))
    cuts = {name: quantiles([draw[name] for draw in draws], n=40) for name in draws[0]}
    return {name: f"{cut[0]:.2f} to {cut[-1]:.2f}" for name, cut in cuts.items()}


def print_confidence(records, truth):
    """Prints how often values of each confidence are right, which means that the label has them letter for letter."""
    labels, values = {row["id"]: row for row in truth}, []
    for record in records:
        for field in (*CORE, *NETWORKS):
            wanted = items(field, labels[record.id].get(field))
            for evidence in record.evidence.get(field, ()):
                ours = items(field, evidence.value)
                values.append((evidence.confidence, ours == wanted if field == "opening_hours" else ours <= wanted))
    print("\n| Confidence | Values | Share of all | Mean confidence | Right |\n|---|---|---|---|---|")
    for low, high in BANDS:
        if band := [value for value in values if low <= value[0] < high]:
            said, right = map(mean, zip(*band, strict=True))
            print(
                f"| {low} to {min(high, 1)} | {len(band)} | {len(band) / len(values):.2f} | {said:.2f} | {right:.3f} |"
            )


def extracted(pages, ids, method, models=None):
    return [extract_site(site, method, models) for site in read_sites(pages) if site.id in ids]


def cross_validated(pages, truth, methods):
    """Returns each method's records, where each quarter of the sites is read by models fitted on the rest.

    A hash of the id picks the quarters, so they do not depend on the files' order.
    """
    ids = sorted((row["id"] for row in truth), key=lambda site: hashlib.sha256(site.encode()).hexdigest())
    real, built_in = real_examples(read_sites(pages), truth), written_examples() + invented_examples()
    records = {method: [] for method in methods}
    for quarter in (set(ids[index::4]) for index in range(4)):
        with tempfile.TemporaryDirectory() as name:
            train_models([example for example in real if example.id not in quarter] + built_in, Path(name))
            for method in methods:
                records[method] += extracted(pages, quarter, method, Path(name))
    return records


def check_floors(found):
    """Prints the figures, and exits with an error if one is worse than its floor or ceiling."""
    print(*(f"{name}: {value:.3f}" for name, value in found.items()), sep="\n")
    low = [name for name, floor in FLOORS.items() if found[name] < floor]
    low += [name for name, ceiling in CEILINGS.items() if found[name] > ceiling]
    sys.exit(f"Worse than the floor: {', '.join(low)}" if low else 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["score", "folds", "floors"])
    parser.add_argument("pages", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--peer", type=Path, help="another program's records, for a column of their own")
    parser.add_argument("--only", type=Path, help="a file of the ids of the sites to use")
    parser.add_argument("--without", type=Path, help="a file of the ids of sites to leave out")
    arguments = parser.parse_args()
    truth = list(read_labels(arguments.truth))
    ids = set(arguments.only.read_text().split()) if arguments.only else {row["id"] for row in truth}
    ids -= set(arguments.without.read_text().split()) if arguments.without else set()
    truth = [row for row in truth if row["id"] in ids]
    if arguments.mode == "floors":
        check_floors(figures(cross_validated(arguments.pages, truth, ["all"])["all"], truth))
    if arguments.mode == "folds":
        records = cross_validated(arguments.pages, truth, METHODS)
    else:
        records = {method: extracted(arguments.pages, ids, method) for method in METHODS}
    if arguments.peer:
        records = {"peer": list(read_companies(arguments.peer))} | records
    columns = {name: figures(found, truth) for name, found in records.items()}
    print(f"| {len(truth)} sites | {' | '.join(columns)} | 95% interval of all |\n|---|---{'|---' * len(columns)}|")
    for row, interval in intervals(records["all"], truth).items():
        print(f"| {row} | {' | '.join(f'{column[row]:.3f}' for column in columns.values())} | {interval} |")
    print_confidence(records["all"], truth)


if __name__ == "__main__":
    main()
