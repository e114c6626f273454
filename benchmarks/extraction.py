"""CPU time of `firmy extract` on any pages file, as ratios to the floor and to other programs, all from one run.

    python benchmarks/extraction.py PAGES.jsonl [--peer "NAME=COMMAND {pages} {out}" ...]

A peer's command must print, last, the CPU seconds that it spent after start-up. Start-up is left out of our figure by
timing two file sizes and taking the difference.
"""

import argparse
import json
import resource
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from lxml import etree
from processes import FIRMY


def write_copies(pages: list[dict[str, str]], copies: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for page in pages:
                print(json.dumps(page | {"id": f"c{copy}.{page['id']}"}, ensure_ascii=False), file=file)
    return path


def cpu_seconds(pages: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*FIRMY, "extract", pages, "-o", pages.with_suffix(".out.jsonl")], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def floor(pages: list[dict[str, str]]) -> float:
    """CPU seconds to parse each page and visit each element's text."""
    start = time.process_time()
    for page in pages:
        root = etree.fromstring(page["content"].encode(), etree.HTMLParser(encoding="utf-8"))
        for element in () if root is None else root.iter():
            _ = element.tag, element.text, element.tail
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--copies", type=int, default=10, help="how many times the larger file repeats the pages")
    arguments = parser.parse_args()
    pages = [json.loads(line) for line in arguments.pages.read_text(encoding="utf-8").split("\n") if line]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write_copies(pages, 1, folder / "small.jsonl")
        large = write_copies(pages, arguments.copies + 1, folder / "large.jsonl")
        ours = (cpu_seconds(large) - cpu_seconds(small)) / arguments.copies
        size = sum(len(page["content"].encode()) for page in pages) / len(pages) / 1000
        print(f"{len(pages)} pages of {size:.0f} kB on average")
        print(f"firmy extract: {ours / len(pages) * 1000:.2f} ms a page, {ours / floor(pages):.1f} times the floor")
        for peer in arguments.peer:
            label, _, command = peer.partition("=")
            words = [word.format(pages=arguments.pages.resolve(), out=folder / "peer") for word in shlex.split(command)]
            theirs = float(subprocess.run(words, check=True, capture_output=True, text=True).stdout.split()[-1])
            print(f"{label}: {theirs / len(pages) * 1000:.2f} ms a page; firmy is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
