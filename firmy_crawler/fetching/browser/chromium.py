"""The optional browser, for pages that need their scripts. It starts on first use and has no network of its own."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler

from ...errors import FirmyError
from ...items import Page
from ...messages import Message
from ..descriptors import as_shortage
from .event_loop import run_on, start_loop

if TYPE_CHECKING:
    from .tabs import Download, Tab


ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "msedge",
)
WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
MACOS_PROGRAMS = ("Google Chrome", "Chromium", "Microsoft Edge")

TABS_AT_ONCE = 3
FLAGS = [
    # The crawler answers every request of a page. Whatever could bypass it, such as a web socket, leads nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
]


class Browser:
    """Chromium, through Playwright. The public methods run on Scrapy's event loop, and the others on the browser's."""

    def __init__(self, crawler: Crawler) -> None:
        self.queue = asyncio.Semaphore(TABS_AT_ONCE)  # Sites wait here before they load their page into memory.
        self._settings = crawler.settings
        self._loop: asyncio.AbstractEventLoop | None = None
        self._provider: Any = None
        self._chromium: Any = None
        self._starting = asyncio.Lock()

    @cached_property
    def missing(self) -> str | None:
        """Says what must be installed before a page can be rendered, or is None if nothing is missing."""
        if not find_spec("scrapy_playwright"):
            return Message("site.no_browser_support")
        if not find_browser(self._settings.get("FIRMY_CHROMIUM")):
            return Message("site.no_browser")
        return None

    async def render(self, page: Page, download: "Download") -> Page:
        """Returns the page as it is once its scripts have run. `download` makes the requests that they ask for."""
        async with self.open(page, download) as tab:
            return await tab.load()

    @asynccontextmanager
    async def open(self, page: Page, download: "Download") -> AsyncIterator["Tab"]:
        """Yields a tab for the page, which is not loaded yet. Playwright's errors are raised as ours."""
        if self.missing:
            raise FirmyError(self.missing)
        from playwright.async_api import Error

        from .tabs import Tab

        loop = self._loop = self._loop or start_loop()
        try:
            window = await run_on(loop, self._new_window())
            try:
                yield Tab(loop, window, page, download, self._settings.getint("DOWNLOAD_MAXSIZE"))
            finally:
                await run_on(loop, window.context.close())
        except Error as error:
            raise FirmyError(Message("site.browser_failed", error=error.message.splitlines()[0][:200])) from None
        except OSError as error:
            raise as_shortage(error) or error from None

    async def close(self) -> None:
        """Stops the browser and its event loop, if they were started."""
        if loop := self._loop:
            self._loop = None
            try:
                await run_on(loop, self._stop())
            finally:
                loop.call_soon_threadsafe(loop.stop)

    async def _new_window(self) -> Any:
        """Returns a blank Playwright page that shares no cookies or storage with any other."""
        context = await (await self._running_chromium()).new_context(
            user_agent=self._settings["USER_AGENT"], service_workers="block", accept_downloads=False
        )
        return await context.new_page()

    async def _stop(self) -> None:
        """Closes Chromium and Playwright's driver."""
        if self._provider:
            with suppress(Exception):  # Ctrl-C reaches the browser and its driver first.
                if self._chromium:
                    await self._chromium.close()
                await self._provider.close()

    async def _running_chromium(self) -> Any:
        """Returns Chromium, which is started on first use and again after a crash."""
        from scrapy_playwright.handler import Config
        from scrapy_playwright.provider import PlaywrightBrowserProvider

        async with self._starting:
            if not self._provider:
                config = Config.from_settings(self._settings)
                is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root.
                program = find_browser(self._settings.get("FIRMY_CHROMIUM"))
                options = {"executable_path": program, "chromium_sandbox": not is_root} | config.launch_options
                config.launch_options = options | {"args": [*options.get("args", ()), *FLAGS]}
                provider = PlaywrightBrowserProvider(config)
                await provider.start()
                self._provider = provider
            if not self._chromium or not self._chromium.is_connected():
                self._chromium = await self._provider.launch_browser()
        return self._chromium


def find_browser(named: str | None = None, platform: str = sys.platform) -> str | None:
    """Returns the path of the named program, or else of an installed Chromium, Chrome or Edge."""
    candidates = [named] if named else [*ON_PATH, *map(str, _usual_places(platform))]
    return next(filter(None, map(shutil.which, candidates)), None)


def _usual_places(platform: str) -> Iterator[Path]:
    """Yields the places where Windows and macOS install a browser, which they do not put on PATH."""
    if platform == "win32":
        roots = [root for name in WINDOWS_ROOTS if (root := os.environ.get(name))]
        yield from (Path(root, program) for program in WINDOWS_PROGRAMS for root in roots)
    elif platform == "darwin":
        folders = [Path("/Applications"), Path.home() / "Applications"]
        yield from (folder / f"{name}.app/Contents/MacOS/{name}" for name in MACOS_PROGRAMS for folder in folders)
