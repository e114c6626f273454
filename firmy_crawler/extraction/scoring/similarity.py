"""The features that compare a value with the site itself, and with a list of well-known third parties.

A feature is a string that the model weighs, and an option is one distinct value found on the site. Folded text is in
lower case without diacritics. A mailbox is the part of an e-mail address before the @.
"""

import re
from collections.abc import Iterator

from thefuzz import fuzz

from ...text import compact, words
from ...vocabulary import EXTRACTION, entries, phrase_finder, vocabulary
from ..candidates.addresses.parts import TOWNS
from ..candidates.emails import is_freemail
from ..candidates.names.legal import legal_form
from ..candidates.names.people import FIRST_NAMES, surname
from ..candidates.social import NETWORKS, handle
from .cues import read_words
from .options import Option

_PARTIES = vocabulary("third_parties", EXTRACTION)
_KNOWN_DOMAINS, _KNOWN_PROFILES = frozenset(entries(_PARTIES["domains"])), frozenset(entries(_PARTIES["profiles"]))
_KNOWN_NUMBERS = frozenset(entries(_PARTIES["company_ins"]) + entries(_PARTIES["phones"]))
_find_known_name = phrase_finder({"party": _PARTIES["names"]})
_find_known_street = phrase_finder({"party": _PARTIES["streets"]})
_NUMBERED_PROFILE = re.compile(r"uc[\w-]{22}|(?:profile\.php\?id=)?[0-9]+|share/\w+")
_ROLE_CUES = {"department", "general", "boss", "staff", "premises"}
_SAME_NAME_RATIO = 85  # of 100


class SiteSimilarity:
    """Compares values with a site's domain, page titles and e-mail addresses."""

    def __init__(self, site_id: str, titles: list[str], options: list[Option]) -> None:
        """Prepares the site's domain (`site_id`), page titles, surnames and e-mail addresses for comparing."""
        self.host = site_id.partition("/")[0]
        # The domain without its ending, or the last part of the path for a site that lives on a shared host.
        self._site_name = compact(site_id.rpartition(".")[0] if "/" not in site_id else site_id.rpartition("/")[2])
        self._titles = compact(" ".join(titles[:8]))
        self.surnames = {surname(option.value) for option in options if option.kind == "person"}  # folded
        emails = [option.value for option in options if option.field == "emails"]
        self._first_emails = compact(" ".join(emails[:5]))
        self._features: dict[Option, list[str]] = {}
        self._own_domains: dict[str, bool] = {}
        self._has_email_at_own_domain = any(self._is_own_domain(email.partition("@")[2]) for email in emails)

    def features(self, option: Option) -> list[str]:
        """Returns the features that say how far a value resembles the site. They are computed once for each value."""
        if (found := self._features.get(option)) is None:
            found = self._features[option] = list(self._compare(option))
        return found

    def resembles_domain(self, company: Option) -> bool:
        """Returns whether a company's name matches the site's domain at least in part."""
        return "domain:unlike" not in self.features(company)

    def is_in_domain_or_title(self, person: Option) -> bool:
        """Returns whether a person's surname is part of the site's domain or of a page's title."""
        return "person_domain:within" in self.features(person) or "person_in_title" in self.features(person)

    def is_word_of_domain(self, word: str) -> bool:
        """Returns whether a folded word, in any grammatical case, is part of the domain."""
        return len(word) > 3 and word[: max(4, len(word) - 2)] in self._site_name

    def _compare(self, option: Option) -> Iterator[str]:
        """Yields the features that compare one value with the site."""
        value = option.value
        if option.kind == "person":
            name = surname(value)
            yield f"person_domain:{'within' if len(name) > 3 and name[:6] in self._site_name else 'unlike'}"
            yield from (f"person_{feature}" for feature in self._places_that_repeat(name))
            if len(first_name := compact(value.partition(" ")[0])) > 3 and first_name in self._site_name:
                yield "first_name_in_domain"
            return
        if self.host not in _KNOWN_DOMAINS and _is_known_third_party(option):
            yield "known_party"
        if option.field in ("company_name", "trade_name"):
            parts = words(legal_form(value)[0] if option.field == "company_name" else value)
            yield f"domain:{self._match_with_domain(parts)}"
            yield from self._places_that_repeat("".join(parts))
            if option.kind == "company" and is_in_copyright_notice(option):
                yield "in_copyright"
        elif option.field in NETWORKS:
            name = handle(value)
            yield (
                "numbered_profile"
                if _NUMBERED_PROFILE.fullmatch(name)
                else f"domain:{self._match_with_domain(words(name))}"
            )
        elif option.field == "emails":
            yield from self._email_features(*value.split("@"))

    def _places_that_repeat(self, compact_name: str) -> Iterator[str]:
        """Yields features for where else a name occurs: `in_title`, also `in_titles` if in several, and `in_email`.

        The page titles and the site's first e-mail addresses are searched. `compact_name` is folded, and has only
        letters and digits.
        """
        if len(compact_name) > 2:
            yield from ("in_title", "in_titles")[: self._titles.count(compact_name)]
            if compact_name in self._first_emails:
                yield "in_email"

    def _email_features(self, mailbox: str, domain: str) -> Iterator[str]:
        """Yields features for whose domain an e-mail address is at, and what its mailbox is named after."""
        if is_own := self._is_own_domain(domain):
            yield "own_domain"
        elif not is_freemail(domain):
            yield "other_domain_beside_own" if self._has_email_at_own_domain else "other_domain"
        parts = words(mailbox)
        if not TOWNS.isdisjoint(parts):
            yield "mailbox_like_town"
        if not is_own and self._match_with_domain(parts) != "unlike":
            yield "mailbox_like_domain"
        elif any(not self.surnames.isdisjoint((part, part[1:], part[:-1])) for part in parts):  # it may have an initial
            yield "mailbox_of_person"
        elif any(part in FIRST_NAMES or (part.endswith("ova") and len(part) > 5) for part in parts):
            yield "mailbox_like_person"
        elif not _ROLE_CUES.isdisjoint(read_words(" ".join(parts)).cues):
            yield "mailbox_like_role"

    def _is_own_domain(self, domain: str) -> bool:
        """Returns whether an e-mail's domain is the site's, or resembles it and is no freemail service."""
        if domain not in self._own_domains:
            self._own_domains[domain] = not is_freemail(domain) and (
                f".{self.host}".endswith(f".{domain}")
                or self._match_with_domain(words(domain.rpartition(".")[0])) != "unlike"
            )
        return self._own_domains[domain]

    def _match_with_domain(self, parts: list[str]) -> str:
        """Returns how far some folded words resemble the domain: `same`, `within`, `partly` or `unlike`."""
        name, domain = "".join(parts), self._site_name
        if len(name) < 2 or not domain:
            return "unlike"
        if fuzz.ratio(name, domain) >= _SAME_NAME_RATIO:
            return "same"
        if (len(name) > 3 and name in domain) or (len(domain) > 2 and domain in name):
            return "within"
        shared_letters = sum(len(part) for part in set(parts) if len(part) > 1 and part in domain)
        if shared_letters >= max(7, 0.6 * len(domain)):
            return "within"
        initials = "".join(part[0] for part in parts)
        shares_word = any(len(part) > 3 and part[:6] in domain for part in parts) or (len(name) < 4 and name in domain)
        return "partly" if shares_word or (len(initials) > 2 and initials[:3] in domain) else "unlike"


def is_in_copyright_notice(name: Option) -> bool:
    """Returns whether one of a name's first few mentions has a © shortly before it or just after it."""
    return any("©" in found.document.text[max(0, found.start - 30) : found.end + 3] for found in name.mentions[:6])


def _is_known_third_party(option: Option) -> bool:
    """Returns whether a value is listed in data/third_parties.toml, as an authority's or a carrier's is."""
    value = option.value
    match option.field:
        case "company_name":
            return bool(_find_known_name(value))
        case "addresses":
            return bool(_find_known_street(value.street or ""))
        case "emails":
            domain = value.partition("@")[2]
            return domain in _KNOWN_DOMAINS or domain.partition(".")[2] in _KNOWN_DOMAINS
        case "company_in" | "phones":
            return value in _KNOWN_NUMBERS
    return option.field in NETWORKS and compact(handle(value)) in _KNOWN_PROFILES
