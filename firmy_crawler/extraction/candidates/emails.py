"""Finds e-mail addresses, also where they are spelled out, as in "info (zavináč) alfa.cz".

A trait is a tag on a candidate that scoring takes as a feature. `folded` is `text` in lower case without diacritics. A
`Passage` holds a text, its folded form and the positions of its keywords.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from ...domains import registered_domain
from ...text import fold
from ...vocabulary import EXTRACTION, folded_set, vocabulary
from ..reading.document import Document
from ..reading.passage import Passage
from .candidate import Candidate, first_mentions, in_link, in_text, links_starting_with

_LISTS = {name: folded_set(listed) for name, listed in vocabulary("emails", EXTRACTION).items()}

# The sign itself, and the ways to spell it.
_AT_SIGN = re.compile(
    r"@(?! ?[)\]}>])"
    r"|[(\[{<] ?(?:at|a|@|zav\.?|zavinac) ?[)\]}>]"
    r"|zavinac(?<![_-]zavinac)(?! ?[)\]}>])"
    r"|[_-](?:at|zavinac)[_-](?![a-z0-9_.-]*[@/])"
    r"|at(?<= at)(?= [a-z0-9-]{2,40}(?: dot |\.cz\b))"
)
_AT_HINTS = ("@", "zavinac", "(a)", "[a]")  # each sign holds one of these, or a keyword of the group "spelled_at"
_DOT = r"(?: ?[(\[{<] ?(?:dot|tecka|\.) ?[)\]}>] ?| (?:dot|tecka|\.) |\. (?=cz\b)|\.)"
_DOTS = re.compile(_DOT)
_USER_BEFORE = re.compile(rf"(?<![a-z0-9_+-])[a-z0-9][a-z0-9_+-]*+(?:{_DOT}[a-z0-9_+-]++)*+(?= ?\Z)")
_DOMAIN = re.compile(rf" ?([a-z0-9-]{{1,63}}+(?:{_DOT}[a-z0-9-]{{1,63}}+){{1,5}})")
_PLAIN_ADDRESS = re.compile(r"\w@\w")
_ANTI_SPAM_WORD = re.compile(r"NO[_-]?SPAM[._-]?|[._-]NO[_-]?SPAM|\.?(?:ODSTRAN|SMAZ|REMOVE)[A-Z]*")
# This and the next pattern find other text that a missing space has joined to an address.
_GLUED_WORD = re.compile(r"(?<=\.cz)(?:www\.|tel\b|mob)|(?<=\.[a-z]{2})\.?[A-Z0-9]|(?<=\.[a-z]{3})\.?[A-Z0-9]")
_GLUED_LABEL = re.compile(r"^(?:[Ee]-mail[.-]|E-?mail(?=[a-z]{3})|[0-9]{9}(?=[a-z]{3}))")
_FILE_TYPES = (".zip", ".mov", ".py", ".sh", ".md")  # also top-level domains


def find(document: Document) -> Iterator[Candidate]:
    """Yields the addresses in the page's text, and then those that only a mailto link gives."""
    known = set()
    for email, start, end in first_mentions(document, _addresses_in(document.passage)):
        known.add(email)
        yield in_text(document, "emails", email, start, end, *traits_of(email))
    for link in links_starting_with(document, "mailto:"):
        # If the link's text is an address, only that one counts, because the href is often out of date.
        if not _PLAIN_ADDRESS.search(link.text) and not normalise_email(link.text):
            target = unquote(link.href[7:500].partition("?")[0])
            for email, *_ in _addresses_in(Passage(target)):
                if email not in known:
                    known.add(email)
                    yield in_link(document, "emails", email, link, *traits_of(email))


def is_freemail(domain: str) -> bool:
    """Tells whether the domain is that of a public mail service, such as seznam.cz."""
    return domain.lower() in _LISTS["freemail"]


def normalise_email(text: str) -> str | None:
    """Returns the first e-mail address in the text, in lower case and with any spelled-out signs restored."""
    return next((email for email, *_ in _addresses_in(Passage(text))), None)


def has_real_ending(host: str) -> bool:
    """Tells whether the host ends in a public suffix, which that of `logo@2x.png` does not."""
    longer = f"any.{host}"
    if host.endswith((".cz", ".com", ".example", ".test")):  # the usual endings, and those reserved for tests
        return True
    return not host.endswith(_FILE_TYPES) and registered_domain(longer) != longer


@lru_cache(maxsize=256)
def traits_of(email: str) -> tuple[str, ...]:
    """Returns the address's traits: a kind of mailbox, such as "general_mailbox", "freemail" and "placeholder"."""
    user, _, domain = email.partition("@")
    box = user.partition(".")[0]  # "servis" in servis.brno@…
    traits = [f"{kind}_mailbox" for kind in ("general", "department", "role", "technical") if box in _LISTS[kind]]
    if is_freemail(domain):
        traits.append("freemail")
    if user in _LISTS["placeholder_users"] or domain.rpartition(".")[0] in _LISTS["placeholder_domains"]:
        traits.append("placeholder")
    return tuple(traits)


def _at_signs(passage: Passage) -> list[re.Match[str]]:
    """Returns the match of each @ in the passage, plain or spelled out, in order."""
    folded, places = passage.folded, [start for start, _ in passage.keywords("spelled_at")]
    for hint in _AT_HINTS:
        place = folded.find(hint[0])  # one character is found many times faster than several
        while place >= 0 and (place := folded.find(hint, place)) >= 0:
            places.append(place)
            place += 1
    signs = {}
    for place in sorted(places):
        for start in (place, place - 1, place - 2):  # a bracket and a space may stand before the hint
            if sign := _AT_SIGN.match(folded, start):
                signs[sign.start()] = sign
                break
    return list(signs.values())


def _addresses_in(passage: Passage) -> Iterator[tuple[str, int, int]]:
    """Yields each e-mail address in the text, with its start and end."""
    text, folded = passage.text, passage.folded
    for at in _at_signs(passage):
        left = max(0, at.start() - 80)
        if at[0] == "@":  # only a spelled-out address has spaces in it
            left = max(left, folded.rfind(" ", left, at.start() - 1), folded.rfind("\n", left, at.start()))
        user, domain = _USER_BEFORE.search(folded[left : at.start()]), _DOMAIN.match(folded, at.end())
        if not user or not domain:
            continue
        start, end = left + user.start(), domain.end()
        # With a space before the @, as in "Follow @name.cz", it is a social media handle. The space is taken for a typo
        # only after a label, after a common mailbox such as "info", or before a freemail domain.
        if at[0] == "@" and folded[at.start() - 1] == " " and folded[at.end()] != " ":
            is_labelled = folded.endswith(("mail: ", "mail:\n", "mail:\t"), 0, start)
            if not (is_labelled or user[0] in _LISTS["general"] or is_freemail(domain[1])):
                continue
        if folded[max(0, start - 1) : start] == "/" and "//" in folded[left:start].rpartition(" ")[2]:
            continue
        sign_start, domain_start = at.start() - start, domain.start(1) - start
        if found := _without_additions(text[start:end], len(user[0]), sign_start, domain_start):
            yield found[0], start + found[1], start + found[2]


@lru_cache(maxsize=256)  # a site's pages repeat its addresses
def _without_additions(printed: str, user_end: int, sign_start: int, domain_start: int) -> tuple[str, int, int] | None:
    """Returns the e-mail address in `printed`, and its start and end there, or None if its domain is not real.

    Words that a missing space has joined to the address are removed, and so are decoys such as "NOSPAM". `user_end`,
    `sign_start` and `domain_start` are where the mailbox ends, the @ starts and the domain starts in `printed`.
    """
    folded = fold(printed)
    start = label.end() if (label := _GLUED_LABEL.match(printed, 0, sign_start)) else 0
    end = glued.start() if (glued := _GLUED_WORD.search(printed, domain_start)) else len(printed)
    host = _DOTS.sub(".", folded[domain_start:end]).rstrip("-")
    if not has_real_ending(host):
        return None
    email = f"{_DOTS.sub('.', folded[start:user_end])}@{host}"
    decoy = None if printed[start:end].isupper() else _ANTI_SPAM_WORD.search(printed, start, end)
    return email.replace(decoy[0].lower(), "") if decoy else email, start, end
