"""`firmy demo`"""

from pathlib import Path
from typing import Annotated

import typer

from ..printing import print_notes, print_table


def demo(out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("firmy-demo")) -> None:
    """Crawl an invented directory and a dozen invented sites on this machine, and show the records."""
    from ...demo.crawling import crawl_demo
    from ...sources.saved.records import read_companies
    from ...web.report import write_report

    out.mkdir(parents=True, exist_ok=True)
    store, workbook, records, report = (out / f"demo.{suffix}" for suffix in ("sqlite", "xlsx", "jsonl", "html"))
    print_notes(["Crawling an invented directory and its companies' sites. No request leaves this machine."])
    crawl_demo(out, store.name, [workbook.name, records.name])
    companies = list(read_companies(records))
    rows = [
        [
            company.id,
            company.status,
            company.company_name or company.trade_name or "",
            company.company_in or "",
            company.city or "",
            "".join(company.phones[:1]),
        ]
        for company in companies
    ]
    print_table(["id", "status", "name", "IČO", "city", "phone"], rows)
    write_report(companies, report, "Invented companies")
    print_notes(["", f"Every field is in {workbook} and {records}.", f"Open the report: {report.resolve().as_uri()}"])
