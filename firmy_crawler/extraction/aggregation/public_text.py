"""A site's text as it may be stored and searched."""

from ...items import Site
from ..reading.page import read_page
from .contact_shapes import public_values, without_contacts


def public_text(site: Site) -> list[str]:
    """Each page's lines, less those that an earlier page had and any phone or e-mail that the record does not hold."""
    kept = public_values(site.company) if site.company else set()
    # The readers also know contacts that have no usual shape, such as the shortened second number of a pair.
    private: dict[int, list[tuple[int, int]]] = {}
    for found in site.candidates:
        is_printed_contact = found.field in ("phones", "emails") and found.start < found.end
        if is_printed_contact and found.value.removeprefix("+420") not in kept:
            private.setdefault(id(found.document), []).append((found.start, found.end))
    seen: set[str] = set()
    texts = []
    for document in map(read_page, site.pages):
        lines = without_contacts(document.text.replace("\x1f", " "), kept, private.get(id(document), ())).split("\n")
        texts.append("\n".join([line for line in lines if line not in seen]))
        seen.update(lines)
    return texts
