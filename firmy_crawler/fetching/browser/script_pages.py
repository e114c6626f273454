"""Recognises a page that shows nothing until its scripts have run."""

import re

from ...extraction.reading.document import Document

# Lengths of text, in characters.
EMPTY_TEXT = 200  # leaves room for a notice that JavaScript is needed
FRAMED_TEXT = 1500  # a menu and a footer around an application that has not started
LOADING_TEXT = 100  # a notice that JavaScript must be turned on
LOADING_WORD = 20  # "Loading…"
SCRIPT_START = 300  # in which an inline script shows itself to be a tracker

CONTACT = re.compile(r"@|\d{3} ?\d\d")  # a sign of an e-mail address, a phone number or a postcode
MOUNT_POINT = re.compile(r"(?:^|[-_ ])(?:app|root|next|nuxt|gatsby)(?:$|[-_ ])")
TRACKER = re.compile(r"gtag|googletagmanager|analytics|matomo|toplist|fbevents|hotjar|cookie", re.IGNORECASE)


def needs_scripts(document: Document) -> bool:
    """Returns whether the page has a script, and is nearly empty or has an empty element for an application."""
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
    """Returns whether an inner page needs its scripts although the site's home page does not.

    Such a page may well be short by itself, so this asks for more evidence than `needs_scripts`.
    """
    main = [line for line in document.lines if line.zone == "main"]
    content = " ".join(line.text for line in main if not line.is_heading)
    if len(content) > LOADING_TEXT or any(CONTACT.search(line.text) for line in main):
        return False
    if is_contact_page:  # A contact page that needs no scripts would show a contact or a form.
        return sum(len(line.text) for line in main) < EMPTY_TEXT and has_program(document) and not _has_form(document)
    return needs_scripts(document) and (len(content) < LOADING_WORD or "javascript" in content.lower())


def _has_form(document: Document) -> bool:
    """Returns whether the page has a form for a message, which is recognised by its `<textarea>`."""
    return document.root.find(".//textarea") is not None


def has_program(document: Document) -> bool:
    """Returns whether the page has a script that may draw it, as opposed to data or a tracker."""
    return any(
        "json" not in script.get("type", "")
        and not TRACKER.search(script.get("src") or (script.text or "")[:SCRIPT_START])
        for script in document.root.iter("script")
    )
