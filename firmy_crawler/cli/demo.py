"""`firmy demo`: shows each way of finding companies on the invented web, or runs the user's own command there."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from .shared import print_notes, print_table

if TYPE_CHECKING:
    from ..demo.world import World
    from ..record import Company

LONGEST_ID = 40  # a longer id is cut to half of this in the printed table


def demo(
    command: Annotated[
        list[str] | None, typer.Argument(help="After --, a command of your own to run against the invented web.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the demo's files.")] = Path("firmy-demo"),
    week: Annotated[int, typer.Option(min=1, max=2, help="In week 2, a few of the invented sites have changed.")] = 1,
) -> None:
    """Crawl invented companies on this machine, from each source: places, your list, a directory, the register."""
    from ..demo.world import demo_world

    with demo_world(out) as world:
        world.web.week = week
        if command:
            raise typer.Exit(world.run(command))
        _show_every_source(world, out)


def _show_every_source(world: "World", out: Path) -> None:
    """Runs one crawl for each source of companies, prints what it found, and writes one HTML report."""
    from ..demo.server import CATEGORY
    from ..demo.world import PLACES_EXAMPLE, REGISTER_EXAMPLE, SETTINGS
    from ..sources.saved.records import read_companies
    from ..web.report import rows_of_file, write_report

    print_notes("Every company here is invented, and no request leaves this machine.")
    questions = f"{world.questions.name},hiring"
    for title, spider, arguments, name in [
        ("1. By trade and town", "places", PLACES_EXAMPLE, "garages"),
        ("2. Your list, with few websites", "sites", {"urls": world.sample_list.name, "ares": "yes"}, "customers"),
        ("3. A directory, with your own questions", "firmy", {"category": CATEGORY, "ask": questions}, "demo"),
        ("4. The state's register", "register", REGISTER_EXAMPLE, "prospects"),
    ]:
        typed = [f'-a {key}="{value}"' if " " in value else f"-a {key}={value}" for key, value in arguments.items()]
        print_notes("", f"{title}: firmy crawl {spider} {' '.join(typed)} -O {name}.xlsx", to_output=True)
        command = [sys.executable, "-P", "-m", "scrapy", "crawl", spider, f"-O{name}.xlsx", f"-O{name}.jsonl"]
        command += [f"-a{key}={value}" for key, value in (arguments | {"store": "demo.sqlite", "fresh": "yes"}).items()]
        command += [f"-s{key}={value}" for key, value in (SETTINGS | {"LOG_LEVEL": "WARNING"}).items()]
        if world.run(command, out):
            raise FirmyError("the demo's crawl did not finish.")
        companies = list(read_companies(out / f"{name}.jsonl"))
        _print_companies(companies)
        _print_answers(companies)
    write_report(rows_of_file(out / "demo.jsonl"), report := out / "demo.html", "Invented companies")
    print_notes("", f"Every field is in garages.xlsx, customers.xlsx, demo.xlsx and prospects.xlsx in {out}.")
    print_notes(f"Open the report: {report.resolve().as_uri()}")


def _print_companies(companies: list["Company"]) -> None:
    """Prints a table of the companies, followed by notes on how a site was found and any caveat about its record."""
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
    for company in companies:
        remark = company.status_detail if company.url else None
        if note := f"found by {company.found_by}" if company.found_by else remark:
            print_notes(f"  {company.id}: {note}", to_output=True)


def _print_answers(companies: list["Company"]) -> None:
    """Prints each answer to the user's own questions that a sentence on the company's site supports."""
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
