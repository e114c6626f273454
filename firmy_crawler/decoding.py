"""Turns a page's bytes into text, in the same way for a crawl and for a file."""

CZECH = "https://example.cz/"  # w3lib takes the likely language of undeclared text from an address


def decode_page(body: bytes, content_type: str | None = None) -> str:
    """Returns a page's text, decoded as a browser in Czechia would decode it.

    The encoding is taken from the byte-order mark, `content_type` or the page's meta tag, or else guessed.
    """
    from w3lib.encoding import html_to_unicode  # imported here because it is slow to import

    return html_to_unicode(content_type, body, url=CZECH)[1]
