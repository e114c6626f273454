"""CPU time of `firmy extract` on a file of saved pages, beside other programs in the same run.

    python benchmarks/extraction.py PAGES.jsonl [--firmy "NAME=PATH"] [--peer "NAME=COMMAND {pages} {out}"]

The pages are read as they are, once in each process, so no cache has seen them before. Start-up is left out of every
figure: that of firmy is timed on one small page and subtracted, and a peer must print, last, the CPU seconds that it
spent after its own. The programs take turns for several rounds, and each one's fastest round counts.
"""

import argparse
import json
import resource
import shlex
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree
from processes import FIRMY

# Its metadata, phone and e-mail address make firmy import the libraries that it loads only when it needs them.
START_UP_PAGE = {
    "url": "https://alfa.example/",
    "content": '<script type="application/ld+json">{"@type": "Organization"}</script><p>603 418 275, info@alfa.eu',
}


def firmy_seconds(firmy: list[str], pages: Path, folder: Path) -> float:
    """Returns the CPU seconds of one `firmy extract`, start-up included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*firmy, "extract", pages, "-o", "records.jsonl"], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peer_seconds(command: str, pages: Path, folder: Path) -> float:
    """Returns the CPU seconds that a peer reports."""
    words = [word.format(pages=pages, out=folder / "peer") for word in shlex.split(command)]
    return float(subprocess.run(words, check=True, capture_output=True, text=True).stdout.split()[-1])


def parsing_seconds(contents: list[bytes]) -> float:
    """Returns the CPU seconds to parse each page and visit each element's text, the least that an extractor needs."""
    start = time.process_time()
    for content in contents:
        root = etree.fromstring(content, etree.HTMLParser(encoding="utf-8"))
        for element in () if root is None else root.iter():
            _ = element.tag, element.text, element.tail
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--firmy", action="append", default=[], help="the firmy command of another installation")
    parser.add_argument("--peer", action="append", default=[], help="another extractor")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pages = arguments.pages.resolve()
    contents = [json.loads(line)["content"].encode() for line in pages.read_bytes().splitlines() if line.strip()]
    others = dict(firmy.split("=", 1) for firmy in arguments.firmy)
    installations = {"firmy extract": FIRMY} | {name: [str(Path(path).absolute())] for name, path in others.items()}

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        start_up_file = folder / "start_up.jsonl"
        start_up_file.write_text(json.dumps(START_UP_PAGE))
        timers: dict[tuple[str, str], Callable[[], float]] = {}
        for name, firmy in installations.items():
            timers[name, "start-up"] = partial(firmy_seconds, firmy, start_up_file, folder)
            timers[name, "pages"] = partial(firmy_seconds, firmy, pages, folder)
        for name, command in (peer.split("=", 1) for peer in arguments.peer):
            timers[name, "pages"] = partial(peer_seconds, command, pages, folder)
        timers["parsing alone", "pages"] = partial(parsing_seconds, contents)
        rounds = [{key: timer() for key, timer in timers.items()} for _ in range(arguments.rounds)]

    fastest = {key: min(times[key] for times in rounds) for key in timers}
    seconds = {name: fastest[name, "pages"] - fastest.get((name, "start-up"), 0) for name, _ in timers}
    print(f"{len(contents)} pages of {sum(map(len, contents)) / len(contents) / 1000:.0f} kB on average")
    for name, own in seconds.items():
        print(f"{name:20} {own / len(contents) * 1000:7.2f} ms a page {own / seconds['firmy extract']:6.2f} times ours")


if __name__ == "__main__":
    main()
