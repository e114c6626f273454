"""A site's text as it may be stored and searched."""

from ...items import Site
from ..reading.page import read_page


def public_text(site: Site) -> list[str]:
    """Each page's lines, less those that an earlier page had and any phone or e-mail that the record does not hold."""
    private: dict[int, list[tuple[int, int]]] = {}
    for option in site.options or []:
        if option.field in ("phones", "emails") and not option.chosen:
            for mention in option.mentions:
                private.setdefault(id(mention.document), []).append((mention.start, mention.end))
    seen: set[str] = set()
    texts = []
    for document in map(read_page, site.pages):
        kept, position = [], 0
        for start, end in sorted(private.get(id(document), [])):
            kept.append(document.text[position : max(position, start)])
            position = max(position, end)
        lines = "".join([*kept, document.text[position:]]).replace("\x1f", " ").split("\n")
        texts.append("\n".join([line for line in lines if line not in seen]))
        seen.update(lines)
    return texts
