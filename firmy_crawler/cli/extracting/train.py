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
    anew: Annotated[bool, typer.Option("--anew", help="Fit every model anew, not from the shipped ones.")] = False,
    invented: Annotated[
        int, typer.Option(min=0, max=20_000, help="With --anew: how many generated sites to add.")
    ] = 600,
    compare: Annotated[
        bool, typer.Option("--compare", help="Compare classifiers of text blocks by grid search.")
    ] = False,
) -> None:
    """Improve the models with labelled sites. Use them with --models, or in a crawl with -s FIRMY_MODELS."""
    from ...sources.saved.pages import read_sites
    from ...sources.saved.records import read_labels
    from ...training.adapting import adapt_models
    from ...training.comparison import compare_classifiers
    from ...training.train import invented_examples, real_examples, train_models, written_examples

    if not output and not compare:
        raise FirmyError("Name a folder for the models with -o, or ask for --compare.")
    examples = real_examples(read_sites(pages), read_labels(truth))
    if output and anew:
        train_models(examples + written_examples() + invented_examples(invented, seed), output, seed)
        print_notes(
            [f"Trained anew on {len(examples)} labelled sites and the built-in ones. The models are in {output}."]
        )
    elif output:
        missed = adapt_models(examples, written_examples(), output)
        print_notes(
            [f"Improved the shipped models with {len(examples)} labelled sites. They are in {output}.", *missed]
        )
    if compare:
        print_table(
            ["method", "precision", "recall", "F1", "µs a block", "settings"], list(compare_classifiers(examples))
        )
