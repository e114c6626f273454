"""Turns Czech company websites into one clean record per domain."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import crawl, evaluate, extract, load

__all__ = ["crawl", "evaluate", "extract", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `firmy --help` and Scrapy's commands do not pay for it.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
