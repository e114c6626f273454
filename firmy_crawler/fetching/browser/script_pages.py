"""Recognises a page that shows nothing until its scripts have run."""

import re

from ...extraction.reading.document import Document

EMPTY_TEXT = 200  # characters, which leaves room for a notice that JavaScript is needed
FRAMED_TEXT = 1500  # a menu and a footer around an application that has not started
LOADING_TEXT = 100  # a notice that JavaScript must be turned on
LOADING_WORD = 20  # "Loading…"
CONTACT = re.compile(r"@|\d{3} ?\d\d")
MOUNT_POINT = re.compile(r"(?:^|[-_ ])(?:app|root|next|nuxt|gatsby)(?:$|[-_ ])")
COUNTER = re.compile(r"gtag|googletagmanager|analytics|matomo|toplist|fbevents|hotjar|cookie", re.IGNORECASE)


def needs_scripts(document: Document) -> bool:
    if len(document.text) > FRAMED_TEXT or not has_program(document):
        return False
    if len(document.text) < EMPTY_TEXT and not document.links and not CONTACT.search(document.text):
        return True
    main_text = sum(len(line.text) for line in document.lines if line.zone == "main")
    return main_text < EMPTY_TEXT and any(
        not any(map(str.strip, element.itertext())) and MOUNT_POINT.search(element.get("id") or str(element.tag))
        for element in document.root.iter("div", "main", "app-root")
    )


def is_empty_shell(document: Document, is_contact_page: bool) -> bool:
    """For an inner page of a site whose home page needs no scripts. Such a page may well be short by itself."""
    main = [line for line in document.lines if line.zone == "main"]
    content = " ".join(line.text for line in main if not line.is_heading)
    if len(content) > LOADING_TEXT or any(CONTACT.search(line.text) for line in main):
        return False
    if is_contact_page:  # it would give a contact or a form, whatever its elements are called
        return sum(len(line.text) for line in main) < EMPTY_TEXT and has_program(document) and not _has_form(document)
    return needs_scripts(document) and (len(content) < LOADING_WORD or "javascript" in content.lower())


def _has_form(document: Document) -> bool:
    return document.root.find(".//textarea") is not None


def has_program(document: Document) -> bool:
    """A script that may draw the page, as opposed to data or a visitor counter."""
    return any(
        "json" not in script.get("type", "") and not COUNTER.search(script.get("src") or (script.text or "")[:300])
        for script in document.root.iter("script")
    )
