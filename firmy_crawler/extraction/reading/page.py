"""Parses a fetched `Page` into a `Document`, which holds its element tree and its visible text.

The page keeps its document, so it is parsed only once. The walk is the pass over the tree that collects the text.
"""

import json
from html import escape
from itertools import accumulate

from lxml import etree
from lxml.html.defs import empty_tags

from ...domains import resolve_link
from ...items import Page
from ...messages import Message
from ...text import squeeze
from .cleaning import clean, needs_cleaning
from .document import Document, Line
from .elements import Element
from .passage import Passage
from .styles import Styles
from .tables import put_labels_above_their_columns
from .walk import UNSEEN_TAGS, walk

_MAX_TEXT_LENGTH = 400_000  # characters of visible text that are read of one page
_MAX_FLATTENED_DEPTH = 200  # levels of elements in a page that had to be flattened
_NEXT_JS_SCRIPT = "(self.__next_s="


def read_page(page: Page, home: Document | None = None) -> Document:
    """Returns the page's document with its visible text.

    `home` is the document of the site's home page. A header, menu or footer that it also has is not read again.
    """
    document = page.document or open_page(page.url, page.content)
    if not document.starts:
        if not walk(document, [document.root], home):
            document = open_page(page.url, _flattened(page.content))
            walk(document, [document.root], home)
        put_labels_above_their_columns(document)
        page.document = _finish_text(document)
    return document


def open_page(url: str, html: str) -> Document:
    """Parses HTML into a document with its tree and head but no text, for callers that need only parts of the page."""
    # libxml2 drops whatever follows 256 unclosed tags, which old hand-written pages reach, or 2,048 with huge_tree.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root = etree.fromstring(html.encode("utf-8", "ignore"), parser)
    if parser.error_log.filter_from_fatals():
        root = etree.fromstring(_flattened(html).encode("utf-8", "ignore"), parser)
    root = parser.makeelement("html") if root is None else root
    # libxml2 puts what follows </html> beside the root; browsers show it as the end of the page.
    root.extend(list(root.itersiblings()))
    return _new_document(url, root)


def read_part(page: Document, *elements: Element) -> Document:
    """Returns some elements of a page, such as one card of a list, as a document of their own."""
    part = Document(page.url, page.base_url, elements[0], page.styles)
    walk(part, elements, None)
    return _finish_text(part)


def visible_text(page: Document, element: Element) -> str:
    """Returns what a visitor sees of one element, on one line."""
    if not len(element) and element.tag not in UNSEEN_TAGS and element.get("style") is None:
        return squeeze(clean(element.text or ""))
    part = Document(page.url, page.base_url, element, page.styles)
    walk(part, [element], None)
    return squeeze(clean(" ".join([line.text for line in part.lines])))


class _Flattener:
    """A parser target that writes the page out again, closing the elements that would nest it too deep.

    lxml calls `start`, `end` and `data` for each tag and text, and `close` for the result.
    """

    def __init__(self) -> None:
        """Starts with no output and no open element."""
        self._parts: list[str] = []
        self._open: list[tuple[str, int]] = []  # each element that is open in the output, with its depth in the input
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Writes a start tag. If too many elements are open, first closes the inner three quarters of them."""
        if len(self._open) >= _MAX_FLATTENED_DEPTH:
            self._close(self._open[_MAX_FLATTENED_DEPTH // 4][1])
        self._depth += 1
        written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        self._parts.append(f"<{tag}{written}>")
        if tag not in empty_tags:
            self._open.append((tag, self._depth))

    def end(self, tag: str) -> None:
        """Writes the end tag of the element that ends, unless it was closed early."""
        self._close(self._depth)
        self._depth -= 1

    def data(self, text: str) -> None:
        """Writes text, escaped unless it is in a script or a style element."""
        is_raw = self._open and self._open[-1][0] in ("script", "style")
        self._parts.append(text if is_raw else escape(text))

    def close(self) -> str:
        """Returns the HTML that was written."""
        return "".join(self._parts)

    def _close(self, depth: int) -> None:
        """Writes the end tag of each open element at this depth or deeper."""
        while self._open and self._open[-1][1] >= depth:
            self._parts.append(f"</{self._open.pop()[0]}>")


def _flattened(html: str) -> str:
    """Returns the HTML rewritten so that no element is nested too deep for the parser or the walk."""
    # lxml's type stubs ask for every method that a target may have, though each is optional.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Flattener())  # type: ignore[call-overload]
    return str(etree.fromstring(html.encode("utf-8", "ignore"), parser))


def _finish_text(document: Document) -> Document:
    """Cleans the document's lines, drops the middle of a huge page, and sets `text` and what is derived from it."""
    texts = [line.text for line in document.lines]
    if sum(map(len, texts)) > _MAX_TEXT_LENGTH:
        texts = _drop_middle(document.lines)
        document.unread = Message("record.text_cut", count=_MAX_TEXT_LENGTH // 2)
    document.text = "\n".join(texts)
    if needs_cleaning(document.text):
        for line in document.lines:
            line.text = clean(line.text)
        texts = [line.text for line in document.lines]
        document.text = "\n".join(texts)
    document.passage = Passage(document.text)
    document.folded = document.passage.folded
    document.starts = list(accumulate([len(text) + 1 for text in texts], initial=0))
    return document


def _drop_middle(lines: list[Line]) -> list[str]:
    """Empties the lines in the middle of a huge page, and returns the text of every line.

    The start and the end are kept, since company details stand there.
    """
    total, position = sum(len(line.text) for line in lines), 0
    for line in lines:
        text, half = line.text, _MAX_TEXT_LENGTH // 2
        if position + len(text) > half and position < total - half:
            # Cut at spaces, since half a value would be a wrong one.
            head, tail = text[: max(0, half - position)], text[total - half - position :]
            line.text = f"{head.rpartition(' ')[0]} … {tail.partition(' ')[2]}" if len(text) > half else ""
        position += len(text)
    return [line.text for line in lines]


def _is_for_the_screen(style: Element) -> bool:
    """Tells whether a style element applies on a screen in a browser that runs scripts."""
    parent = style.getparent()
    return style.get("media", "all") in ("all", "screen") and (
        parent is None or parent.tag not in ("noscript", "template")
    )


def _deferred_json_ld(script: str) -> list[Element]:
    """Returns a list of one JSON-LD script element, rebuilt from the Next.js script that would insert it.

    Returns [] if that script cannot be parsed.
    """
    try:
        _, description = json.loads(script[script.index(".push(") + 6 : script.rindex(")")])
        element = etree.Element("script")
        element.text = description["children"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    return [element]


def _new_document(url: str, root: Element) -> Document:
    """Returns a document without text, with the title, base URL, style sheets and JSON-LD found in the tree."""
    title, base_url, sheets, json_ld = "", None, [], []
    head_elements = list(root.iter("title", "meta", "base", "script", "style", "link", "body"))
    for element in head_elements:
        tag = element.tag
        if tag == "script":
            if "ld+json" in element.get("type", ""):
                json_ld.append(element)
            elif (script := element.text) and script.startswith(_NEXT_JS_SCRIPT) and "ld+json" in script:
                json_ld += _deferred_json_ld(script)
        elif tag == "style":
            if _is_for_the_screen(element) and (css := element.text):
                sheets.append(css)
        elif tag == "title":
            title = title or squeeze(clean(element.text or ""))
        elif tag == "base" and not base_url and (href := element.get("href")):  # only the first base counts
            base_url = resolve_link(url, href) or url
    return Document(
        url, base_url or url, root, Styles(root, sheets), title, head_elements=head_elements, json_ld=json_ld
    )
