"""How the time and memory of `firmy extract` grow with one page: long pages and long lists of staff.

python benchmarks/scaling.py
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import FIRMY, measure, print_header

from firmy_crawler.training.invented import invented_sites


def long_page(size: int) -> str:
    """Returns the bodies of many invented sites in one, so that it is far denser in values than a real page."""
    bodies, length = [], 0
    for site, _ in invented_sites(100_000, seed=1):
        bodies += [page.content.partition("<body>")[2].partition("</body>")[0] for page in site.pages]
        length += sum(len(page.content.encode()) for page in site.pages)
        if length >= size:
            break
    return "".join(bodies)


def staff_list(count: int) -> str:
    """Returns a page with a table of so many invented employees, each with a phone and an e-mail address."""

    def surname(number: int) -> str:
        return "Vrb" + "".join("abdklmnost"[int(digit)] for digit in str(number)) + "ák"

    rows = (
        f"<tr><td>Ing. Jan {surname(number)}</td><td>technik</td><td>724 9{number:05}</td>"
        f"<td>{surname(number).lower()[:-2]}@alfa.example</td></tr>"
        for number in range(count)
    )
    return f"<table>{''.join(rows)}</table><footer>Alfa s.r.o., ústředna 485 731 906</footer>"


def main() -> None:
    pages = {
        "a short page": staff_list(1),
        "a page of 500 kB": long_page(500_000),
        "a page of 5 MB": long_page(5_000_000),
        "500 staff": staff_list(500),
        "5,000 staff": staff_list(5000),
    }
    with TemporaryDirectory() as name:
        print_header("start-up included")
        measure("firmy --help", [*FIRMY, "--help"], Path(name))
        for label, content in pages.items():
            Path(name, "pages.jsonl").write_text(json.dumps({"url": "https://alfa.example/", "content": content}))
            measure(label, [*FIRMY, "extract", "pages.jsonl", "-o", "records.jsonl"], Path(name))


if __name__ == "__main__":
    main()
