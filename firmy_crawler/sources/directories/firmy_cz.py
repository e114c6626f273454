"""The addresses of Firmy.cz's lists: categories, regions and searches."""

from urllib.parse import quote, urlencode, urlsplit

from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...messages import Message
from ...text import words
from ...vocabulary import vocabulary
from .elements import is_own_url, link_url
from .wrapper import Wrapper, wrapper_from

REGION_PREFIX = "kraj-"


def firmy_wrapper() -> Wrapper:
    """Returns the selectors and URL patterns for Firmy.cz, from `data/firmy-cz.toml`."""
    return wrapper_from(vocabulary("firmy-cz", __package__), "firmy-cz.toml")


def list_paths(category: str, region: str, query: str) -> list[str]:
    """Returns the paths of the lists that a crawl starts at. By default these are all top-level categories.

    `category` holds paths separated by commas, `region` a region with an optional `/district`, and `query` the words of
    a search. A query cannot be combined with a category.
    """
    sections = vocabulary("firmy-cz-sections", __package__)
    name, _, district = region.strip("/ ").partition("/")
    slug = "".join(word for word in words(name) if word != "kraj")
    if region and slug not in sections["regions"]:
        raise FirmyError(Message("directory.unknown_region", name=name, regions=sections["regions"]))
    if query:
        if category:
            raise FirmyError(Message("directory.category_and_query"))
        return ["?" + urlencode({"q": f"{query} {sections['regions'][slug]}" if region else query})]
    place = f"/{REGION_PREFIX}{slug}/{district}".rstrip("/") if region else ""
    paths = [_category_path(path, sections["categories"]) for path in category.split(",") if path.strip()]
    return [quote(path + place) for path in paths or sections["categories"]]


def _category_path(text: str, known: list[str]) -> str:
    """Returns the category path `text` with its first segment spelled as in `known`, the top-level categories."""
    top, slash, rest = text.strip("/ ").partition("/")
    for name in known:
        if words(name) == words(top):
            return name + slash + rest
    raise FirmyError(Message("directory.unknown_category", top=top, known=known))


def subcategories(document: Document) -> list[str]:
    """Returns the URLs of the subcategories that the page links to, limited to the page's own region."""
    root, category, place = _split_list_url(document.url)
    below = [_split_list_url(url)[1] for url in _own_links(document)] if category else []
    return list(dict.fromkeys("/".join([root, *path, *place]) for path in below if path[:-1] == category))


def smaller_places(document: Document) -> list[str]:
    """Returns the URLs of the same list divided by place: a country's by region, and a region's by district."""
    root, category, place = _split_list_url(document.url)
    if place:
        below = [
            other
            for _, path, other in map(_split_list_url, _own_links(document))
            if path == category and other[:-1] == place
        ]
    else:
        regions = vocabulary("firmy-cz-sections", __package__)["regions"] if category else []
        below = [[REGION_PREFIX + slug] for slug in regions]
    return list(dict.fromkeys("/".join([root, *category, *path]) for path in below))


def _own_links(document: Document) -> list[str]:
    """Returns the URLs of the page's links that stay in the directory."""
    urls = (link_url(document, link.get("href")) for link in document.root.iter("a"))
    return [url for url in urls if url and is_own_url(document, url)]


def _split_list_url(url: str) -> tuple[str, list[str], list[str]]:
    """Returns the site's root, the path segments of the category and those of the place."""
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if segment]
    split = next((index for index, name in enumerate(segments) if name.startswith(REGION_PREFIX)), len(segments))
    is_category = segments[:1] and segments[0] in vocabulary("firmy-cz-sections", __package__)["categories"]
    return f"{parts.scheme}://{parts.netloc}", segments[:split] if is_category else [], segments[split:]
