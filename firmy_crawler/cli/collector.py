"""Tunes the garbage collector for commands that go through many records."""

import gc


def collect_seldom(objects: int = 100_000) -> None:
    """Call it after the imports. A batch is many young objects, and the modules need not be walked for them."""
    gc.freeze()
    gc.set_threshold(objects)
