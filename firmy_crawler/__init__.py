"""Turns Czech company websites into one clean record per domain."""

from .api import crawl, evaluate, extract, load

__all__ = ["crawl", "evaluate", "extract", "load"]
