"""`firmy register`"""

import typer

from ..printing import print_notes
from .places import Word, print_trades, show_progress

register = typer.Typer(
    help="Renew the state's register that `firmy crawl register` searches, or list its trades.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@register.command("update")
def update_register() -> None:
    """Download the statistical office's register, if it has a newer one. The old stays until the new one is whole."""
    from ...sources.places.credit import REGISTER
    from ...sources.register.database import about
    from ...sources.register.download import RegisterFile

    file = RegisterFile.of()
    print_notes(["Updating the register from the Czech Statistical Office. After Ctrl-C, this command goes on."])
    show_progress(file.prepare(renew=True))
    if imported := about(file.path):
        said = f"{imported.firms:,} living subjects as of {imported.snapshot} are in {file.path}."
        print_notes([said, REGISTER], to_output=True)


@register.command("trades")
def list_register_trades(word: Word = None) -> None:
    """List the trades that `-a what=` takes, with the CZ-NACE 2025 codes that `-a nace=` takes."""
    from ...sources.register.criteria import register_trades

    print_trades(register_trades(), " ".join(word or ()), with_codes=True)
