"""Times `firmy listing` against parsing alone, in CPU time: python benchmarks/listing.py [PAGES]

Without PAGES, it times generated lists of growing length, to show how the cost grows.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from firmy_crawler.extraction.reading.page import open_page
from firmy_crawler.items import Page
from firmy_crawler.sources.directories.list_pages import ListReader
from firmy_crawler.sources.directories.pagination import find_pagination
from firmy_crawler.sources.saved.pages import read_pages

SIZES = (20, 2000, 20_000)
LAYOUTS = {
    "table": "<tr><td><a href='/clen/{0}'>Firma {0} s.r.o.</a></td><td>Dlouhá {0}, 586 01 Jihlava</td>"
    "<td><a href='http://f{0}.example/'>web</a></td></tr>",
    "cards": "<div class='card'><img src='/{0}.png'><h3><a href='/clen/{0}'>Firma {0}</a></h3><p>Dlouhá {0}</p>"
    "<a href='http://f{0}.example/'>Web</a> <a href='/clen/{0}#recenze'>{0}</a> <a href='/clen/{0}'>Více »</a></div>",
    "headings": "<h3>Firma {0}</h3><p>Dlouhá {0}, 586 01 Jihlava<br>www.f{0}.example</p>",
}
PAGER = "<p><b>1</b> <a href='?strana=2'>2</a> <a href='?strana=3'>3</a> <a href='?strana=2'>Další</a></p>"
STEPS: dict[str, Callable[[Page], object]] = {
    "parse": lambda page: open_page(page.url, page.content),
    "parse + label links": lambda page: find_pagination(open_page(page.url, page.content)),
    "whole listing": lambda page: ListReader().read(open_page(page.url, page.content)).summary(),
}


def generated() -> Iterator[tuple[str, list[Page]]]:
    for name, entry in LAYOUTS.items():
        for size in SIZES:
            entries = "".join(map(entry.format, range(size)))
            content = (f"<table>{entries}</table>" if name == "table" else entries) + PAGER
            yield f"{name}, {size} entries", [Page("http://komora.example/", content)] * max(1, 1000 // size)


def milliseconds(step: Callable[[Page], object], pages: list[Page]) -> float:
    started = time.process_time()
    for page in pages:
        step(page)
    return (time.process_time() - started) * 1000 / len(pages)


def main(pages: Annotated[Path | None, typer.Argument()] = None) -> None:
    STEPS["whole listing"](Page("http://komora.example/", PAGER))  # loads the model
    print(f"{'ms a page':26}{'kB':>7}", *(f"{name:>20}" for name in STEPS), f"{'times parsing':>14}")
    for name, batch in [(pages.name, [page for _, page in read_pages(pages)])] if pages else generated():
        times = [milliseconds(step, batch) for step in STEPS.values()]
        size = sum(len(page.content) for page in batch) / len(batch) / 1000
        print(f"{name:26}{size:7.0f}", *(f"{spent:20.1f}" for spent in times), f"{times[-1] / times[0]:14.1f}")


if __name__ == "__main__":
    typer.run(main)
