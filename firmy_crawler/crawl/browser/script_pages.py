"""Recognises a page that shows nothing until its scripts have run."""

import re

from ...extraction.reading.document import Document

EMPTY_TEXT = 200  # characters, which leaves room for a notice that JavaScript is needed
FRAMED_TEXT = 1500  # a menu and a footer around an application that has not started
MOUNT_POINT = re.compile(r"(?:^|[-_ ])(?:app|root|next|nuxt|gatsby)(?:$|[-_ ])")
COUNTER = re.compile(r"gtag|googletagmanager|analytics|matomo|toplist|fbevents|hotjar|cookie", re.IGNORECASE)


def needs_scripts(document: Document) -> bool:
    if len(document.text) > FRAMED_TEXT or not has_program(document):
        return False
    if len(document.text) < EMPTY_TEXT and not document.links and not re.search(r"@|\d{3} ?\d\d", document.text):
        return True
    main_text = sum(len(line.text) for line in document.lines if line.zone == "main")
    return main_text < EMPTY_TEXT and any(
        not any(map(str.strip, element.itertext())) and MOUNT_POINT.search(element.get("id") or str(element.tag))
        for element in document.root.iter("div", "main", "app-root")
    )


def has_program(document: Document) -> bool:
    """A script that may draw the page, as opposed to data or a visitor counter."""
    return any(
        "json" not in script.get("type", "") and not COUNTER.search(script.get("src") or (script.text or "")[:300])
        for script in document.root.iter("script")
    )
