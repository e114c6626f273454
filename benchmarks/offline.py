"""Times `firmy extract` and the Python API: a cold start, each input format, and two jobs against one.

    python benchmarks/offline.py PAGES [--pages 10000] [--only jsonl,api]

PAGES is any file of saved pages. Its sites are repeated under other domains until there are enough pages.
"""

import argparse
import csv
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import FIRMY, measure, print_header
from warcio.warcwriter import WARCWriter

from firmy_crawler.sources.saved.pages import read_pages

API = {
    "api, iterable": "import json; firmy_crawler.extract(map(json.loads, open('pages.jsonl')))",
    "api, DataFrame": "import pandas; firmy_crawler.extract(pandas.read_csv('pages.csv', sep=';', quotechar=chr(39)))",
}


def copies(source: Path) -> Iterator[dict[str, str]]:
    for copy in count():
        for site, page in read_pages(source):
            url = page.url.replace("//www.", "//", 1).replace("//", f"//c{copy}-", 1)
            yield {"id": f"c{copy}-{site}", "url": url, "content": page.content}


def write_inputs(source: Path, pages: int, folder: Path) -> None:
    (folder / "one.jsonl").write_text(json.dumps(next(copies(source))))
    with ExitStack() as stack:
        lines = stack.enter_context((folder / "pages.jsonl").open("w", encoding="utf-8"))
        file = stack.enter_context((folder / "pages.csv").open("w", encoding="utf-8", newline=""))
        table = csv.DictWriter(file, ["id", "url", "content"], delimiter=";", quotechar="'")
        table.writeheader()
        archive = WARCWriter(stack.enter_context((folder / "pages.warc.gz").open("wb")))
        for page in islice(copies(source), pages):
            print(json.dumps(page, ensure_ascii=False), file=lines)
            table.writerow(page)
            body, kind = BytesIO(page["content"].encode()), "text/html; charset=utf-8"
            archive.write_record(archive.create_warc_record(page["url"], "resource", body, warc_content_type=kind))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, metavar="PAGES")
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--only", default="jsonl,csv,warc.gz,api", help="what to time, separated by commas")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(options.source, options.pages, folder)
        print_header(f"{options.pages:,} pages")
        measure("one page", [*FIRMY, "extract", "one.jsonl"], folder)
        for form in options.only.split(","):
            if form == "api":
                for title, code in API.items():
                    measure(title, [sys.executable, "-c", f"import firmy_crawler; {code}"], folder)
                continue
            command = [*FIRMY, "extract", f"pages.{form}", "-o", "out.jsonl", "--jobs"]
            one, two = (measure(f"{form}, --jobs {jobs}", [*command, str(jobs)], folder) for jobs in (1, 2))
            print(f"{'':24} {one / two:8.2f} times as fast")


if __name__ == "__main__":
    main()
