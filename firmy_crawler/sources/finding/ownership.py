"""Tells a company's own site from one that only mentions it, such as a customer's site or a directory's page.

A cue is a phrase in `data/proof.toml` that shows whose name follows it: the site's operator's or another party's. The
parameter `name` is the company's `name_pattern`, and `site` is a site's id, usually its domain.
"""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...domains import site_id
from ...extraction.candidates.names.legal import bare_name, core_words, form_letters
from ...extraction.reading.document import Document
from ...fetching.identity.names import headline, name_of
from ...text import compact, words
from ...vocabulary import folded_set, phrase_finder, vocabulary
from .guesses import guess_domains

MAX_MENTIONS = 50  # on one page
NAME_REACH = 300  # characters before an IČO, in which its holder is named
SHORT_LINE = 80  # characters of a line that may be the label of the next one
LISTED_COMPANIES = 3  # a home page that links to pages about this many other companies is a directory

_WORDS = vocabulary("proof", __package__)
_NEUTRAL, _LINKING = folded_set(_WORDS["neutral"]), folded_set(_WORDS["linking"])
_CREDIT = vocabulary("cues", "firmy_crawler.extraction")["credit"]
_find_cues = phrase_finder(_WORDS["cues"] | {"other": f"{_WORDS['cues']['other']}, {_CREDIT}"})
_find_directory = phrase_finder(_WORDS["directory"])
_CLAUSE_END = re.compile(r"[|•·]|(?<=[^\W\d]{4})[.!?] ")  # a shorter word before a full stop is an abbreviation
_TITLE_PARTS = re.compile(r" [-–—:] |[|•·»]")
_LEGAL_FORM = re.compile(r"\b(?:s\. ?r\. ?o|a\. ?s)\b")


class Mention(NamedTuple):
    """The words around one occurrence of a company's name or IČO on a page."""

    before: str  # in the same clause
    after: str
    label: str  # the clause or short line that comes first, if nothing stands before the company in its own
    has_title: bool  # whether the label is meant as one, being a heading or ending in a colon
    heading: str  # of its section


def number_pattern(number: str) -> re.Pattern[str]:
    """Returns a pattern for an IČO or a phone number with any spaces, and with or without its leading zeros."""
    return re.compile(r"(?<!\d)(?:0 ?)*" + " ?".join(number.lstrip("0")) + r"(?!\d)")


def name_pattern(names: Sequence[str]) -> re.Pattern[str]:
    """Returns a pattern for any of the names, without its legal form and with any punctuation between its words.

    It is for text in lower case without diacritics.
    """
    spellings = [r"\W{0,3}".join(parts) for name in names if (parts := words(bare_name(name)))]
    return re.compile(rf"(?<![\w@./-])(?:{'|'.join(spellings) or '(?!)'})(?![\w@]|\.[a-z]{{2,3}}\b)")


def is_own_site(
    site: str, documents: Sequence[Document], names: Sequence[str], ico: str | None, town: str | None
) -> bool:
    """Returns whether the site belongs to the company with these names, IČO and town, and does not just mention it.

    `documents` are the site's pages, the home page first. With no pages, the answer is True.
    """
    if not documents:
        return True
    home, name = documents[0], name_pattern(names)
    by_name = [mention for document in documents for mention in _mentions(document, name, None)]
    if not any(map(_is_signature, by_name)) and _is_directory(site, home, name):
        return False
    cores = [core for core in map(core_words, names) if core]
    if any(core in compact(name_of(site)) for core in cores) or name.search(" ".join(words(home.title))):
        return True
    mentions = [mention for document in documents for mention in _mentions(document, name, ico)] if ico else by_name
    if site in guess_domains(names, town) and any(
        "other" not in _cue_groups(f"{each.label} {each.before}") for each in mentions
    ):
        return True
    brand = {*words(site), *words(home.title)}
    # A value that stands only in the metadata has no mention, and is what the site says about itself.
    return not mentions or any(_mention_is_of_the_owner(mention, brand) for mention in mentions)


def _mentions(document: Document, name: re.Pattern[str], ico: str | None) -> Iterator[Mention]:
    """Yields the words around each occurrence of `ico` on the page or, if `ico` is None, of the company's name.

    Where the name stands shortly before the IČO, the mention starts at the name.
    """
    for match in islice((number_pattern(ico) if ico else name).finditer(document.folded), MAX_MENTIONS):
        named = name.search(document.folded, max(0, match.start() - NAME_REACH), match.start()) if ico else None
        start = (named or match).start()
        index = document.line_at(start)
        line, above = document.lines[index], document.lines[index - 1]
        *earlier, before = _CLAUSE_END.split(document.text[document.starts[index] : start])
        if not earlier and index and above.zone == line.zone and len(above.text) < SHORT_LINE:
            earlier = _CLAUSE_END.split(above.text)
        label = earlier[-1] if earlier and not words(before) else ""
        after = document.text[match.end() : match.end() + SHORT_LINE].partition("\n")[0]
        heading = document.lines[line.heading]
        section = heading.text if line.heading >= 0 and heading.zone == line.zone else ""
        # On a contact page a heading does not count as a label, since the details there are the site's own.
        is_headed = label == above.text and (above.is_heading or above.is_bold) and document.kind != "contact"
        has_title = is_headed or label.endswith(":")
        yield Mention(before, _CLAUSE_END.split(after)[0], label, has_title, section)


def _cue_groups(text: str) -> set[str]:
    """Returns the groups of the cues that are in the text: any of "operator", "own", "other" and "website"."""
    return {group for group, _ in _find_cues(text)}


def _mention_is_of_the_owner(mention: Mention, brand: set[str]) -> bool:
    """Returns whether the words around a mention present the company as the site's owner.

    There are countless ways to credit someone else, so unknown words before it count against it. `brand` has the words
    of the site's domain and title.
    """
    introduction = f"{mention.label} {mention.before}"
    if "other" in _cue_groups(introduction):
        return False
    # Only linking words may follow the cue: "vlastník webu" introduces the operator, and "vlastník budovy" does not.
    meaningful = [word for word in words(introduction) if not _is_neutral(word, brand)]
    while meaningful and meaningful[-1] in _LINKING and not _cue_groups(meaningful[-1]) & {"operator", "own"}:
        meaningful.pop()
    is_definition = "je" in words(introduction)[-2:]  # "Správcem údajů podle nařízení … je společnost"
    last_cues = _cue_groups(introduction if is_definition else "".join(meaningful[-1:]))
    if "operator" in last_cues:
        return True
    if "other" in _cue_groups(mention.heading) | _cue_groups(mention.after):
        return False
    if "own" in last_cues:
        return True
    if "website" in _cue_groups(introduction):
        return False
    return _is_neutral(mention.label if mention.has_title else mention.before, brand)


def _is_signature(mention: Mention) -> bool:
    """Returns whether the mention names the company as the site's operator or as the holder of its copyright."""
    cues = _cue_groups(f"{mention.label} {mention.before}")
    has_copyright = ("©" in mention.before and _is_neutral(mention.before)) or mention.after.lstrip().startswith("©")
    return "other" not in cues and ("operator" in cues or has_copyright)


def _is_neutral(text: str, brand: Container[str] = ()) -> bool:
    """Returns whether the text has only numbers, words in `brand`, and words such as "copyright" that credit no one.

    `brand` has the words of the site's domain and title.
    """
    return all(word.isdecimal() or word in _NEUTRAL or word in brand for word in words(text))


def _is_directory(site: str, home: Document, name: re.Pattern[str]) -> bool:
    """Returns whether the home page shows the site to be a business directory.

    It does if it calls itself one or offers what only directories do, if it links to the site's pages about several
    companies, or if it is headed by the company's name but names someone else as its operator or copyright holder.
    """
    lines = [line for line in home.lines if not name.search(" ".join(words(line.text)))]
    copyrights = [line.text for line in lines if "©" in line.text]
    menu = {link.text for link in home.links if link.href.strip("/")}  # a town's site may link to a list of local firms
    headers = [line.text for line in lines if line.zone == "header" and line.text not in menu]
    if _find_directory(" . ".join([*headline(home), home.meta.get("og:site_name", ""), *headers, *copyrights])):
        return True
    if any(group == "offer" for group, _ in _find_directory(home.text)):
        return True
    own_links = (link for link in home.links if site_id(home.resolve(link.href) or "") == site)
    if len({core_words(link.text) for link in own_links if form_letters(link.text)}) >= LISTED_COMPANIES:
        return True
    if not name.search(" ".join(words(" . ".join(headline(home))))):
        return False
    # The page is headed by the company's name. A directory adds its own name to the title, and signs the page.
    others = [compact(part) for part in _TITLE_PARTS.split(home.title) if not name.search(" ".join(words(part)))]
    signatures = [line for line in copyrights if "other" not in _cue_groups(line)]
    signatures += [line.text for line in lines if _cue_groups(line.text) & {"operator", "other"} == {"operator"}]
    return any(
        _LEGAL_FORM.search(line) or any(part and part in compact(line) and part not in compact(site) for part in others)
        for line in signatures
    )
