"""Times searches of an invented file of places, in Overture's own form and as the download keeps it.

python benchmarks/places.py [--places 1000000] [--folder DIR]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

QUERIES = [
    ("autoservis", "Brno"),
    ("zubař, lékárna", "Jihomoravský kraj"),
    ("kadeřnictví", "Brno+20km"),
    ("restaurace", "Praha 5"),
    ("restaurace", "Praha"),
    ("", "Kuřim"),
]
SHARES = {"restaurant": 0.06, "automotive_repair": 0.02, "hair_salon": 0.02, "dental_clinic": 0.01}
SEARCH = "import sys; from firmy_crawler.sources.places.search import *; print(count_places(*sys.argv[1:])[0])"


def invent(folder: Path, count: int) -> None:
    """Places lie where people live. Overture's form is one row group, which is the worst case for memory."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from firmy_crawler.sources.geography.tables import localities_by_postcode_start
    from firmy_crawler.sources.places.parquet import flattened
    from firmy_crawler.sources.places.trades import place_trades
    from tests.sources.places.overture import place, table

    chance, parts = random.Random(1), {}
    for locality in (one for one in localities_by_postcode_start("") if one.municipality):
        parts.setdefault(locality.municipality, []).append(locality)
    towns = chance.choices(list(parts), [town.population or 250 for town in parts], k=count)
    others = sorted({category for trade in place_trades().trades for category in trade.codes})
    weights = [SHARES.get(category, (1 - sum(SHARES.values())) / len(others)) for category in others]
    categories = chance.choices(others, weights, k=count)

    def invented(number: int) -> dict:
        locality, name = chance.choice(parts[towns[number]]), f"{chance.getrandbits(40):x}"
        return place(
            f"Podnik {name}",
            ["services_and_business", "local_service", categories[number]],
            chance.choice([locality.name, towns[number].name, towns[number].name, None]),
            chance.choice([locality.postcode] * 4 + [None]),
            tuple(degrees + chance.gauss(0, 0.005) for degrees in locality.point),
            id=str(uuid.UUID(int=chance.getrandbits(128))),
            websites=[f"https://www.{name}.example/"] if number % 3 else None,
            phones=[f"+420603{chance.randrange(10**6):06}"],
            emails=[f"info@{name}.example"] if number % 2 else None,
        )

    steps = (range(start, min(start + 65_536, count)) for start in range(0, count, 65_536))
    whole = pa.concat_tables(table([invented(number) for number in step]) for step in steps)
    pq.write_table(whole, folder / "overture.parquet", row_group_size=count, compression="zstd")
    flat = pa.Table.from_batches(map(flattened, whole.to_batches()))
    pq.write_table(flat, folder / "download.parquet", row_group_size=65_536, compression="zstd")


def measure(path: Path, what: str, where: str) -> str:
    """A whole process, with its imports."""
    started = time.monotonic()
    with subprocess.Popen([sys.executable, "-c", SEARCH, what, where, path], stdout=subprocess.PIPE) as process:
        found = int(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    clock, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return f"{found:7,} places {cpu:5.1f} s CPU {clock:5.1f} s {usage.ru_maxrss // 1024:4} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--places", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keeps the invented files, and uses those that are there")
    parser.add_argument("--invent", action="store_true", help="only write the files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if options.invent:
            sys.path.insert(0, str(Path(__file__).parents[1]))
            invent(folder, options.places)
            return
        if not (folder / "download.parquet").is_file():  # elsewhere, since a child starts with its parent's memory
            subprocess.run([sys.executable, __file__, "--invent", f"--folder={folder}", f"--places={options.places}"])
        for path in sorted(folder.glob("*.parquet")):
            print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB")
            for what, where in QUERIES:
                print(f"  {what or 'everything':16}{where:20}{measure(path, what, where)}", flush=True)


if __name__ == "__main__":
    main()
