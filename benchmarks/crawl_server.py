"""A loopback proxy for the crawl benchmarks. It serves every site under any number of names, and nothing else.

    python benchmarks/crawl_server.py [PAGES] [--delay SECONDS] [--megabytes N]

`c7-alfa.cz` is a copy of `alfa.cz`. Without PAGES it serves one invented site of four pages. A request for
http://requests/ answers with the URLs that were requested since the last such one.
"""

import argparse
import asyncio
import random
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from firmy_crawler.sources.saved.pages import read_sites

WORDS = ["vyrábíme", "kuchyně", "schody", "skříně", "z", "masivu", "na", "míru", "dub", "montáž", "záruka", "dílna"]
DETAILS = """<p>Hoblík s.r.o.<br>Pilinová 12, 602 00 Brno<br>IČO: 27100006<br>Tel.: +420 603 418 100<br>
<a href="mailto:info@hoblik.example">info@hoblik.example</a></p><p>Otevírací doba: Po–Pá 8:00–16:30</p>"""


def invented_site(megabytes: int = 0) -> dict[str, str]:
    """Pages of about 33 kB, most of it markup, as on real sites. `megabytes` of products go on the home page."""
    generator = random.Random(1)

    def words(count: int) -> str:
        return " ".join(generator.choices(WORDS, k=count))

    named = {"kontakt": "Kontakt", "o-nas": "O nás", "obchodni-podminky": "Obchodní podmínky"}
    links = named | {f"nabidka-{number}": words(2) for number in range(50)}
    menu = "".join(f'<li class="menu-item"><a href="/{path}">{text}</a></li>' for path, text in links.items())
    box = '<div class="col col-md-4 card shadow" data-layout="' + "x" * 500 + '"><h3>{}</h3><p>{}.</p></div>'
    product = '<li class="product"><a href="/zbozi/{}"><b>{}</b></a><span>{} Kč</span></li>'
    grid = "".join(product.format(number, words(3), number) for number in range(megabytes * 10_000))
    return {
        f"http://hoblik.example/{path}": f"<html><title>Hoblík</title><nav><ul>{menu}</ul></nav><main>"
        + "".join(box.format(words(3), words(20)) for _ in range(40))
        + ("" if path else grid)
        + f"</main><footer>{DETAILS}</footer></html>"
        for path in ["", *named]
    }


def load(path: Path | None, megabytes: int = 0) -> dict[str, dict[str, str]]:
    """Each site's pages by URL, the home page first."""
    if path is None:
        return {"hoblik.example": invented_site(megabytes)}
    return {site.id: {page.url: page.content for page in site.pages} for site in read_sites(path)}


def path_key(url: str) -> str:
    return re.sub(r"(/index)?(\.html?)?/?$", "", unquote(urlsplit(url).path), count=1)


async def serve(sites: dict[str, dict[str, str]], delay: float) -> None:
    bodies = {(site, path_key(url)): html.encode() for site, pages in sites.items() for url, html in pages.items()}
    requested: list[str] = []

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                url = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                name = (urlsplit(url).hostname or "").removeprefix("www.")
                site = re.sub(r"^c\d+-", "", name)
                body = bodies.get((site, path_key(url)), b"").replace(site.encode(), name.encode())
                if name == "requests":
                    body = "\n".join(requested).encode()
                    requested.clear()
                elif "://" in url:  # and not a tunnel, which is refused
                    requested.append(url)
                await asyncio.sleep(delay)
                head = f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nContent-Length: {len(body)}\r\n"
                writer.write(f"{head}Content-Type: text/html; charset=utf-8\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, OSError):
            writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--delay", type=float, default=0)
    parser.add_argument("--megabytes", type=int, default=0)
    arguments = parser.parse_args()
    asyncio.run(serve(load(arguments.pages, arguments.megabytes), arguments.delay))
