"""Measures whole crawls, with default settings, against a loopback server. Linux only.

    python benchmarks/crawl.py pace [PAGES]      CPU time, against a stock Scrapy spider that makes the same requests
    python benchmarks/crawl.py latency [PAGES]   sites a minute when every answer takes 200 ms
    python benchmarks/crawl.py memory [PAGES]    peak memory and pace at 2,000 and 20,000 sites, under ulimit -n 1024
    python benchmarks/crawl.py heavy             peak memory when every home page has 1 MB, and 5 MB
    python benchmarks/crawl.py start             how soon a list of a million domains is being fetched

PAGES is any file that `firmy extract` reads; its sites are served again and again under new names.
"""

import argparse
import os
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from crawl_server import load
from processes import FIRMY

HERE = Path(__file__).parent.absolute()
CRAWL = [*FIRMY, "crawl", "sites", "-a", "urls=urls.txt", "-O", "companies.csv", "-L", "WARNING"]
FETCH_ONLY = [
    sys.executable,
    "-m",
    "scrapy",
    "runspider",
    str(HERE / "crawl_fetch_only.py"),
    "-a",
    "urls=urls.txt",
    "-L",
    "WARNING",
]


@dataclass
class Cost:
    cpu: float
    clock: float
    megabytes: float
    store_bytes: int


@contextmanager
def proxy(pages: Path | None, delay: float = 0, megabytes: int = 0) -> Iterator[str]:
    command = [sys.executable, HERE / "crawl_server.py", *([pages] if pages else []), f"--delay={delay}"]
    command.append(f"--megabytes={megabytes}")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def started(command: list[str], urls: list[str], proxy_url: str) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    environment = os.environ | {"http_proxy": proxy_url, "https_proxy": proxy_url, "no_proxy": "", "FIRMY_STORE": ""}
    with TemporaryDirectory() as folder:
        Path(folder, "urls.txt").write_text("\n".join(urls))
        with subprocess.Popen(command, cwd=folder, env=environment) as process:
            yield process, Path(folder)


def measure(command: list[str], urls: list[str], proxy_url: str) -> Cost:
    with started(command, urls, proxy_url) as (process, folder):
        began, peak = time.monotonic(), 0.0
        # Not from rusage, whose peak starts at the size of the process that forked.
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) / 1000 if line.startswith("VmHWM") else peak
            time.sleep(0.05)
        _, status, usage = ended
        if status:
            sys.exit(f"{command} failed")
        clock = time.monotonic() - began
        stored = sum(file.stat().st_size for file in folder.glob("firmy.sqlite"))
        return Cost(usage.ru_utime + usage.ru_stime, clock, peak, stored)


def start_urls(pages: Path | None, sites: int) -> list[str]:
    homes = {site: urlsplit(next(iter(urls))).path for site, urls in load(pages).items()}
    return list(islice((f"http://c{copy}-{site}{path}" for copy in count() for site, path in homes.items()), sites))


def requested(proxy_url: str) -> list[str]:
    with closing(HTTPConnection(urlsplit(proxy_url).netloc)) as connection:
        connection.request("GET", "http://requests/")
        return connection.getresponse().read().decode().split()


def pace(pages: Path | None, sites: int = 1500) -> None:
    """Start-up apart: the cost of a tenth of the list is taken off each side."""
    urls = start_urls(pages, sites)
    ours = theirs = requests = 0.0
    with proxy(pages) as url:
        for sign, part in [(-1, urls[: sites // 10]), (1, urls)]:
            ours += sign * measure(CRAWL, part, url).cpu
            same = requested(url)
            theirs += sign * measure(FETCH_ONLY, same, url).cpu
            if sorted(requested(url)) != sorted(same):
                sys.exit("the two spiders did not make the same requests")
            requests += sign * len(same)
    print(f"whole crawl: {requests / ours:.0f} requests per CPU-second, {len(same) / sites:.1f} requests a site")
    print(f"fetch only:  {requests / theirs:.0f} requests per CPU-second")
    print(f"ratio:       {theirs / ours:.0%}")


def heavy(_: Path | None, sites: int = 120) -> None:
    for megabytes in (1, 5):
        with proxy(None, megabytes=megabytes) as url:
            cost = measure(CRAWL, start_urls(None, sites), url)
        print(f"{sites} sites with a home page of {megabytes} MB: peak {cost.megabytes:.0f} MB")


def latency(pages: Path | None, sites: int = 2000) -> None:
    with proxy(pages, delay=0.2) as url:
        cost = measure(CRAWL, start_urls(pages, sites), url)
    print(f"{60 * sites / cost.clock:,.0f} sites a minute, start-up and export included")


def memory(pages: Path | None) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    with proxy(pages) as url:
        for sites in (2_000, 20_000):
            cost = measure(CRAWL, start_urls(pages, sites), url)
            print(
                f"{sites:,} sites: peak {cost.megabytes:.0f} MB, {sites / cost.clock:.0f} sites a second, "
                f"{sites / cost.cpu:.0f} per CPU-second, {cost.store_bytes / sites / 1000:.0f} kB a site in the store"
            )


def start(_: Path | None) -> None:
    domains = [f"firma-{number * 7919 % 1_000_003}.example" for number in range(1_000_000)]
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(600)
        with started(CRAWL, domains, f"http://127.0.0.1:{server.getsockname()[1]}") as (process, _):
            began = time.monotonic()
            try:
                server.accept()[0].close()
            finally:
                process.kill()
            clock, usage = time.monotonic() - began, os.wait4(process.pid, 0)[2]
    print(f"first request after {clock:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU)")


if __name__ == "__main__":
    benchmarks = {function.__name__: function for function in (pace, latency, memory, heavy, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("pages", type=Path, nargs="?")
    arguments = parser.parse_args()
    benchmarks[arguments.benchmark](arguments.pages)
