"""Finds an installed Chromium, Chrome or Edge. On Windows and macOS none of them is on PATH."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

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


def find_browser(named: str | None = None, platform: str = sys.platform) -> str | None:
    candidates = [named] if named else [*ON_PATH, *map(str, _usual_places(platform))]
    return next(filter(None, map(shutil.which, candidates)), None)


def _usual_places(platform: str) -> Iterator[Path]:
    if platform == "win32":
        roots = [root for name in WINDOWS_ROOTS if (root := os.environ.get(name))]
        yield from (Path(root, program) for program in WINDOWS_PROGRAMS for root in roots)
    elif platform == "darwin":
        folders = [Path("/Applications"), Path.home() / "Applications"]
        yield from (folder / f"{name}.app/Contents/MacOS/{name}" for name in MACOS_PROGRAMS for folder in folders)
