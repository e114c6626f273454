"""`firmy evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from ..printing import print_table
from ..shared_options import Outputs

# The measures that fit a terminal, with their headers. A file gets all.
SHOWN = {
    "agreement": "agreement",
    "exact": "exact",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "count": "n",
    "labelled": "labelled",
    "extracted": "extracted",
    "false_positive_rate": "FP rate",
    "false_negative_rate": "FN rate",
}


def evaluate(
    records: Annotated[Path, typer.Argument(help="Records, in any format that firmy writes.")],
    truth: Annotated[Path, typer.Argument(help="Labels in the same form.")],
    output: Outputs = None,
) -> None:
    """Score records against labels, field by field."""
    from dataclasses import astuple, fields

    from ...analysis import evaluation
    from ...export.files import parse_targets, write_table
    from ...sources.saved.records import read_labels, read_records

    targets = parse_targets(output or [], inputs=[records, truth])
    result = evaluation.evaluate(read_records(records), read_labels(truth))
    header = ["field", *(field.name for field in fields(evaluation.FieldScore))]
    for target in targets:
        write_table(target, header, [(name, *astuple(score)) for name, score in result.fields.items()])
    if all(target.path for target in targets):
        rows = [[name, *(getattr(score, measure) for measure in SHOWN)] for name, score in result.fields.items()]
        print_table(["field", *SHOWN.values()], rows)
        typer.echo(
            f"\ncore mean {result.core_mean:.3f}; whole record right {result.whole_record:.3f}; "
            f"staff contacts let through {result.staff_let_through:.3f}\n"
            f"{result.sites:,} labelled sites, {result.missing:,} of them with no record"
        )
