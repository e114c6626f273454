"""Makes a company's name of the text that names its card, which may be a whole line, a sentence or a logo's label."""

import re

from ....domains import is_social, site_host
from ....extraction.candidates.names.legal import core_name, legal_form
from ....text import compact, fold
from ..elements import pattern
from ..wording import CONTACT, DOMAIN, FILE, LEGAL_FORM_WORDS, SEPARATOR, is_sentence, opening
from .entry import Entry
from .pieces import BOLD, Piece

NUMBERING = re.compile(r"^\d{1,4}[.)] ")
BULLETS = "-–•·»*► "
COUNTER = re.compile(r" ?[(\[]\d[\d ]*(?:[x×]| [^\W\d]+| ?[x×] \w+)[)\]]$")
LONGEST_NAME, LONGEST_PLAIN_NAME = 200, 70
MOST_WORDS = 6


def name_in(title: Piece, is_numbered: bool) -> str:
    """Nothing, if the text is no name and does not begin with one."""
    if title.is_logo:
        return logo_name(title.text)
    text = COUNTER.sub("", NUMBERING.sub("", title.text) if is_numbered else title.text).lstrip(BULLETS)
    if title.emphasis > 1 or title.href:
        return text.rstrip(" ,:;-–|")[:LONGEST_NAME]
    first = opening(text)
    rest = text[len(first) :]
    runs_on = len(text) > LONGEST_PLAIN_NAME or CONTACT.search(rest) or text.endswith((",", ":", "-", "–", "(", "|"))
    name = first if runs_on or (rest and is_sentence(SEPARATOR.sub("", rest, 1)) and text.endswith(".")) else text
    return "" if is_sentence(name) else name[:LONGEST_NAME]


def logo_name(label: str) -> str:
    """Without the word "logo". A file's name, or a word that fits any logo, is no name."""
    name = pattern("text", "logo_words").sub("", label).strip(" -–:|,")
    is_file = FILE.search(label) or (" " not in label and re.search(r"_|\d{3}|-logo|logo-", label.lower()))
    is_generic = pattern("text", "any_picture").fullmatch(fold(name)) or pattern("text", "no_name").search(fold(name))
    return "" if is_file or is_generic or is_sentence(opening(name)) else name[:LONGEST_NAME]


def complete_names(entries: list[Entry]) -> None:
    """For entries that a sentence describes, or only a picture. A domain is a better name than a sentence."""
    is_prose = sum(not _is_named(entry) for entry in entries) > 0.3 * len(entries)
    for entry in entries:
        is_loose = is_prose and entry.title is not None and entry.title.emphasis <= BOLD and not entry.title.is_logo
        is_missing = not _is_named(entry) or (is_loose and not _is_capitalised(entry.name))
        if entry.website and not is_social(entry.website) and is_missing:
            entry.name = _name_by_site(entry.text, entry.website) or site_host(entry.website)
        entry.name = entry.name or entry.text[:80] or (entry.website or entry.link or "").rstrip("/").rpartition("/")[2]


def _is_named(entry: Entry) -> bool:
    return bool(entry.name) and not entry.name.startswith("http") and not (entry.name.islower() and " " in entry.name)


def _is_capitalised(name: str) -> bool:
    words = [word for word in core_name(name).split() if word[0].isalpha()]
    return legal_form(name)[1] is not None or 2 * sum(not word.islower() for word in words) >= max(1, len(words))


def _name_by_site(text: str, website: str) -> str:
    """The words of a description that spell the site's domain, with their legal form."""
    label = compact(site_host(website).partition(".")[0])
    words = [word for word in text.split()[:200] if not DOMAIN.fullmatch(word.strip("(),.")) and "@" not in word]
    spelled = list(map(compact, words))
    for start, word in enumerate(words):
        if (word[0].islower() and word.islower()) or not spelled[start] or not label.startswith(spelled[start]):
            continue
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            if "".join(spelled[start:end]) == label:
                longer = (" ".join(words[start : end + more]).rstrip(",") for more in range(1, LEGAL_FORM_WORDS + 1))
                with_form = (name for name in longer if legal_form(name)[1] and compact(core_name(name)) == label)
                return next(with_form, " ".join(words[start:end]).rstrip(",.:;!"))
    return ""
