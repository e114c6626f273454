"""`firmy train`"""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes, print_table


def train(
    pages: Annotated[Path, typer.Argument(help="Saved pages, in any form that `firmy extract` reads.")],
    truth: Annotated[Path, typer.Argument(help="One record of right values for each site, with the same `id`.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The folder to write the models to.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed and input give the same models.")] = 0,
    invented: Annotated[int, typer.Option(min=50, max=20_000, help="How many invented sites to add.")] = 600,
    compare: Annotated[
        bool, typer.Option("--compare", help="Compare classifiers of text blocks by grid search.")
    ] = False,
) -> None:
    """Train the models on labelled sites. Use them with --models, or in a crawl with -s FIRMY_MODELS."""
    from ...sources.saved.pages import read_sites
    from ...sources.saved.records import read_records
    from ...training.comparison import compare_classifiers
    from ...training.train import real_examples, train_models

    if not output and not compare:
        raise FirmyError("Name a folder for the models with -o, or ask for --compare.")
    examples = real_examples(read_sites(pages), read_records(truth))
    if output:
        train_models(examples, output, seed, invented)
        print_notes([f"Trained on {len(examples)} labelled and {invented} invented sites. The models are in {output}."])
    if compare:
        print_table(
            ["method", "precision", "recall", "F1", "µs a block", "settings"], list(compare_classifiers(examples))
        )
