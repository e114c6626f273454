"""An event loop in a thread of its own. On Windows, Scrapy's loop cannot start a process, which Playwright must.

This is apart from tabs.py, which cannot be imported without the `browser` extra.
"""

import asyncio
import sys
from collections.abc import Coroutine
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Awaits, from one loop, work that runs on another. Cancelling it cancels the work."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def start_loop() -> asyncio.AbstractEventLoop:
    """Returns a new event loop that is running in a thread of its own."""
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop()
    else:
        loop = asyncio.SelectorEventLoop()
    Thread(target=_run, args=(loop,), name="browser", daemon=True).start()
    return loop


def _run(loop: asyncio.AbstractEventLoop) -> None:
    """Runs the loop until it is stopped, and then closes it."""
    try:
        loop.run_forever()
    finally:
        loop.close()
