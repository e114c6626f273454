"""`firmy demo`: shows each way of finding companies on the invented web, or runs the user's own command there."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .shared import print_notes, print_table

if TYPE_CHECKING:
    from ..demo.world import World
    from ..record import Company

STORE = "demo.sqlite"
LONGEST_ID = 40  # a longer id is cut to half of this in the printed table


def demo(
    command: Annotated[
        list[str] | None, typer.Argument(help="After --, a command of your own to run against the invented web.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the demo's files.")] = Path("firmy-demo"),
    week: Annotated[int, typer.Option(min=1, max=2, help="In week 2, a few of the invented sites have changed.")] = 1,
) -> None:
    """Show the ways in on invented companies, on this machine: places, your list, a directory, the register."""
    from ..demo.world import demo_world

    with demo_world(out) as world:
        world.week = week
        if command:
            raise typer.Exit(world.run(command))
        _show_every_source(world, out)


def _show_every_source(world: World, out: Path) -> None:
    """Runs one crawl for each source of companies, prints what it found, and writes a report of one of them."""
    from ..demo.register import EXAMPLE
    from ..demo.server import CATEGORY
    from ..sources.saved.records import read_companies
    from ..web.report import write_report

    def show(title: str, spider: str, arguments: dict[str, str], name: str) -> list[Company]:
        typed = " ".join(
            f'-a {key}="{value}"' if " " in value else f"-a {key}={value}" for key, value in arguments.items()
        )
        print_notes(["", f"{title}: firmy crawl {spider} {typed} -O {name}.xlsx"], to_output=True)
        world.crawl(out, spider, arguments | {"store": STORE}, [f"{name}.xlsx", f"{name}.jsonl"])
        companies = list(read_companies(out / f"{name}.jsonl"))
        _print_companies(companies)
        _print_answers(companies)
        return companies

    print_notes(["Every company here is invented, and no request leaves this machine."])
    show("1. By trade and town", "places", {"what": world.what, "where": world.where}, "garages")
    show("2. Your list, with few websites", "sites", {"urls": world.sample_list.name, "ares": "yes"}, "customers")
    asking = {"category": CATEGORY, "ask": f"{world.questions.name},hiring"}
    companies = show("3. A directory, with your own questions", "firmy", asking, "demo")
    show("4. The state's register", "register", EXAMPLE, "prospects")
    write_report(companies, report := out / "demo.html", "Invented companies")
    print_notes(
        [
            "",
            f"Every field is in garages.xlsx, customers.xlsx, demo.xlsx and prospects.xlsx in {out}.",
            f"Open the report: {report.resolve().as_uri()}",
        ]
    )


def _print_companies(companies: list[Company]) -> None:
    """Prints a table of the companies, and under it the notes on them."""
    notes = [_note(company) for company in companies]
    rows = [
        [
            company.id if len(company.id) <= LONGEST_ID else f"{company.id[: LONGEST_ID // 2]}…",
            company.status,
            company.company_name or company.trade_name or company.register.get("name") or "",
            company.company_in or company.register.get("company_in") or "",
            company.city or "",
            "".join(company.phones[:1]),
        ]
        for company in companies
    ]
    print_table(["id", "status", "name", "IČO", "city", "phone"], rows)
    if any(notes):
        print_notes([f"  {one.id}: {note}" for one, note in zip(companies, notes, strict=True) if note], to_output=True)


def _print_answers(companies: list[Company]) -> None:
    """Prints the answers that have a sentence as evidence. The other answers are a plain no, or unknown."""
    from ..record import ANSWER_PREFIX

    rows = [
        [name, company.id, {True: "yes", False: "no"}.get(entry.value, entry.value), entry.sentence]
        for company in companies
        for name in company.answers
        for entry in company.evidence.get(ANSWER_PREFIX + name, ())
        if entry.sentence
    ]
    if rows:
        typer.echo()
        print_table(["question", "id", "answer", "sentence"], sorted(rows))


def _note(company: Company) -> str | None:
    """Returns how the company's site was found, or else any remark on a site that was read whole."""
    if company.found_by:
        return f"found by {company.found_by}"
    return company.status_detail if company.status == "ok" else None
