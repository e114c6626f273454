"""Turns a page's bytes into text, in the same way for a crawl and for a file."""

CZECH = "https://example.cz/"  # w3lib takes the likely language of undeclared text from an address


def decode_page(body: bytes, content_type: str | None = None) -> str:
    """Decodes as a browser in Czechia would: by the byte-order mark, the header, the page's own tag, then the bytes."""
    from w3lib.encoding import html_to_unicode  # slow to import

    return html_to_unicode(content_type, body, url=CZECH)[1]
