"""Times the import of an invented register of the real one's size, and searches of it, each as a whole process."""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

QUERIES = [
    {"what": "kovovýroba", "where": "Zlínský kraj", "staff": "10-49"},
    {"nace": "5611", "where": "Praha 5"},
    {"what": "stavebnictví", "where": "Brno+20km", "staff": "1-9"},
    {"founded": "2026-11"},
    {"staff": "250+"},
    {"where": "Kuřim", "sole_traders": "yes"},
    {"founded": "2026-11", "sole_traders": "yes"},
]
IMPORT = """
import sys
from firmy_crawler.sources.register.database import about
from firmy_crawler.sources.register.download import RegisterFile
file = RegisterFile.of(sys.argv[1])
for _ in file.prepare(renew=True):
    pass
print(about(file.path).firms)
"""
SEARCH = """
import sys
from firmy_crawler.sources.register.criteria import Criteria
from firmy_crawler.sources.register.download import RegisterFile
from firmy_crawler.sources.register.search import Search
search = Search(RegisterFile.of(sys.argv[1]).path, Criteria.parse(**dict(pair.split("=") for pair in sys.argv[2:])))
assert search.counts().selected == (found := sum(1 for _ in search.leads()))
print(found)
"""


def invent(path: Path, count: int) -> None:
    """Firms sit where people live. The shares of ended subjects, persons and unstated sizes are the real ones."""
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from firmy_crawler.sources.geography.tables import localities_at, localities_by_postcode_start
    from firmy_crawler.sources.register.codes import nace_names, staff_bands
    from firmy_crawler.vocabulary import vocabulary
    from tests.sources.register.res import HEADER, seat, subject

    districts = vocabulary("codes", "firmy_crawler.sources.register")["districts"]
    chance, seats, codes = random.Random(1), {}, {name: code for code, name in districts.items()}
    for localities in map(localities_at, sorted({one.postcode for one in localities_by_postcode_start("")})):
        # A hamlet whose municipality is not known goes with another of its postcode.
        usual = next((one.municipality for one in localities if one.municipality), None)
        for one in localities if usual else ():
            town = one.municipality or usual
            seats.setdefault(town, []).append(seat(codes[town.district], one.postcode, town.name, one.name))
    towns = chance.choices(list(seats), [town.population or 250 for town in seats], k=count)
    sizes = chance.choices(["000", *staff_bands()], [51, 35, *(8 * 0.45**n for n in range(18))], k=count)
    trades = [*nace_names(), *["00"] * 40]
    days = [str(date(1990, 1, 1) + timedelta(days)) for days in range(13_497)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, HEADER)
        writer.writeheader()
        for number, (town, size) in enumerate(zip(towns, sizes, strict=True)):
            row = {"ICO": f"{number * 25:08}", "DDATZAN": "2024-01-31"}
            if chance.random() > 0.165:
                row = subject(f"Podnik číslo {chance.getrandbits(32):x}, s.r.o.", chance.choice(trades), size, **row)
                row |= {"DDATZAN": "", "DDATVZN": chance.choice(days), "FORMA": "101" if number % 10 < 7 else "112"}
                row |= {"DDATPAKT": "2026-01-15", "ROSFORMA": "112", "NACE": "25110", "ICZUJ": "585068"}
                row |= {"CISS2010": "11002", "KODADM": number + 10**7} | chance.choice(seats[town])
            writer.writerow(row)


def measure(program: str, folder: Path, *arguments: str) -> str:
    started, environment = time.monotonic(), os.environ | {"FIRMY_REGISTER": str(folder / "register.sqlite")}
    command = [sys.executable, "-c", program, folder / "res_data.csv", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        found = int(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    clock, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return f"{found:9,} firms {cpu:5.1f} s CPU {clock:5.1f} s {usage.ru_maxrss // 1024:4} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3_500_000)
    parser.add_argument("--folder", type=Path, help="keeps the invented file, and uses the one that is there")
    parser.add_argument("--invent", action="store_true", help="only write the file")
    parser.add_argument("--no-import", action="store_true", help="search the import that the folder has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if options.invent:
            invent(folder / "res_data.csv", options.rows)
            return
        if not (folder / "res_data.csv").is_file():  # elsewhere, since a child starts with its parent's memory
            subprocess.run([sys.executable, __file__, "--invent", f"--folder={folder}", f"--rows={options.rows}"])
        if not options.no_import:
            print(f"{'import':58}{measure(IMPORT, folder)}", flush=True)
        for query in QUERIES:
            pairs = [f"{name}={value}" for name, value in query.items()]
            print(f"{' '.join(pairs):58}{measure(SEARCH, folder, *pairs)}", flush=True)
        for path in [*folder.glob("*.csv"), *folder.glob("*.sqlite")]:
            print(f"{path.name}: {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
