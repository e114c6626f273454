"""Finds links to profiles on social networks, as opposed to share buttons, posts and videos."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..reading.document import Document
from .candidate import Candidate, in_link, in_text

_NAME = r"[^/?#&\s\"'<>\x00-\x1f\x7f-\x9f]+"
_END = r"/?(?:[?#&].*)?$"
_PROFILES = {
    "facebook": re.compile(
        r"(?!(?:sharer?|share\.php|dialog|plugins|tr|login|events?|watch|photos?|videos?|reel|hashtag|policy|policies|privacy|"
        r"about|help|legal|business|ads|settings|groups/[^/]+/(?:posts|permalink)|story|permalink|media|home|l|marketplace)(?:\.php)?(?:[/?#]|$))"
        rf"(?P<path>profile\.php\?id=\d+|(?:pages|people)/(?:category/{_NAME}/)?{_NAME}(?:/\d+|/pfbid\w+)?|(?:groups|pg|p)/{_NAME}|(?!profile\.php){_NAME})"
        rf"(?:/(?:about|posts|timeline|photos|reviews|videos|events|info|menu|services))?{_END}"
        rf"|(?P<short>share/\w{{8,}}){_END}"
    ),
    "instagram": re.compile(
        rf"(?!(?:p|reels?|tv|explore|stories|accounts|about|legal|direct|share)(?:[/?#]|$))(?P<path>@?[\w.]+)(?:/(?:reels|profilecard))?{_END}"
    ),
    "twitter": re.compile(
        rf"(?:#!/)?(?!(?:share|intent|home|search|hashtag|i|privacy|tos|login|settings|en|cs)(?:[/?#]|$))(?P<path>@?\w+){_END}"
    ),
    "linkedin": re.compile(rf"(?P<path>(?:company|in|school|showcase)/{_NAME})(?:/[\w/-]*)?{_END}"),
    "youtube": re.compile(
        r"(?!(?:watch|embed|playlist|results|shorts|feed|t|redirect|live|about|howyoutubeworks|v|account|channel/?$)(?:[/?#]|$))"
        rf"(?P<path>(?:channel|user|c)/{_NAME}|{_NAME})(?:/(?:videos|featured|about|playlists|shorts|streams))?{_END}"
    ),
}
NETWORKS = tuple(_PROFILES)
_ALIASES = {"fb": "facebook", "x": "twitter"}
_HOST = (
    r"(?P<host>(?:(?:www|m|web|mobile|business|[a-z]{2}(?:-[a-z]{2})?)\.)?"
    r"(?P<network>facebook|fb|instagram|twitter|x|linkedin|youtube)\.(?:com|cz|me))/+"
)
_URL = re.compile(rf"(?:https?:)?/*{_HOST}", re.I)
_MAY_BE_PROFILE = re.compile(r"\.(?<=[kbmrxneKBMRXNE]\.)[cmCM]").search  # a quick test, as pages have hundreds of links
_BEFORE_THE_HANDLE = re.compile("^(?:pages|people|groups|pg|p|company|in|school|showcase|channel|user|c)/|@")
_PRINTED = re.compile(r"(?:facebook|instagram)\.com/[\w.-]*\w(?![\w/?=])")


def find(document: Document) -> Iterator[Candidate]:
    """Yields the profiles that the page links to, and those whose address it prints."""
    for link in document.links:
        if _MAY_BE_PROFILE(link.href) and (found := profile(link.href)):
            yield in_link(document, *found, link, *traits_of(found[1]))
    if ".com/" in document.folded:
        for match in _PRINTED.finditer(document.folded):
            if found := profile(document.text[match.start() : match.end()]):
                yield in_text(document, *found, *match.span(), "printed_url")


@lru_cache(maxsize=256)  # a site's pages repeat its links
def profile(url: str) -> tuple[str, str] | None:
    """Returns the network and the profile's URL without tracking parameters, or None if the URL is no profile's."""
    if not (start := _URL.match(url)):
        return None
    network = _ALIASES.get(start["network"].lower(), start["network"].lower())
    if not (match := _PROFILES[network].match(url, start.end())):
        return None
    return network, f"https://{start['host'].lower()}/{match['path'] or match['short']}"


def handle(url: str) -> str:
    """Returns the part of a profile's URL that names its owner."""
    return _BEFORE_THE_HANDLE.sub("", url.split("/", 3)[3].lower())


def traits_of(url: str) -> list[str]:
    """Returns tags for scoring: ["personal_profile"] for a person on LinkedIn, ["facebook_group"], or else []."""
    return ["personal_profile"] if "/in/" in url else ["facebook_group"] if "/groups/" in url else []
