"""Times a large report in Chromium: opening, searching, sorting, the details and the download.

    python benchmarks/report.py FOLDER [--sites 50000]

The page's CPU time is that of its main thread, and holds also on a busy machine.
"""

import argparse
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from exports import invented_sites
from playwright.sync_api import Page, sync_playwright

from firmy_crawler.export.results import ExportRow
from firmy_crawler.web.report import write_report


def steps(page: Page, report: Path) -> dict[str, Callable[[], object]]:
    def download() -> None:
        with page.expect_download() as started:
            page.click(".toolbar .primary")
        started.value.path()

    search = page.get_by_role("searchbox").fill
    return {
        "open": lambda: (page.goto(report.as_uri()), page.wait_for_selector("td")),
        "first search": lambda: search("Praha 1"),
        "next search": lambda: search("firma777.cz"),
        "details": lambda: (page.click("td"), page.wait_for_selector("mark"), page.keyboard.press("Escape")),
        "sort": lambda: (search(""), page.click("th.name button")),
        "download all": download,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, default=50_000)
    options = parser.parse_args()
    report = options.folder.resolve() / f"{options.sites}.html"
    if not report.exists():
        write_report((ExportRow(company) for company, _ in invented_sites(options.sites)), report, "Invented companies")
    print(f"{options.sites:,} records, {report.stat().st_size / 1e6:.0f} MB\n{'':14} clock s   CPU s")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(600_000)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu() -> float:
            return next(
                each["value"]
                for each in tools.send("Performance.getMetrics")["metrics"]
                if each["name"] == "TaskDuration"
            )

        for name, step in steps(page, report).items():
            before, started = cpu(), time.perf_counter()
            step()
            print(f"{name:14} {time.perf_counter() - started:7.2f} {cpu() - before:7.2f}", flush=True)


if __name__ == "__main__":
    main()
