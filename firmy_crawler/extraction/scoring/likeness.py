"""How a value relates to the site itself: whether it resembles the domain, or is a well-known third party's."""

import re
from collections.abc import Iterator
from functools import cached_property

from thefuzz import fuzz

from ...text import compact, words
from ...vocabulary import entries, phrase_finder
from ..candidates.addresses.parts import TOWNS
from ..candidates.emails import is_freemail
from ..candidates.names.legal import legal_form
from ..candidates.names.people import FIRST_NAMES, surname
from ..candidates.social import NETWORKS, handle
from ..lexicon import lexicon
from .cues import read_words
from .options import Option

_PARTIES = lexicon("third_parties")
_DOMAINS, _PROFILES = frozenset(entries(_PARTIES["domains"])), frozenset(entries(_PARTIES["profiles"]))
_NUMBERS = frozenset(entries(_PARTIES["company_ins"]) + entries(_PARTIES["phones"]))
_OPAQUE = re.compile(r"uc[\w-]{22}|(?:profile\.php\?id=)?[0-9]+|share/\w+")  # a profile known by its number
_ROLES = {"department", "general", "boss", "staff", "premises"}
_find_name = phrase_finder({"party": _PARTIES["names"]})
_find_street = phrase_finder({"party": _PARTIES["streets"]})


def _is_listed(host: str) -> bool:
    return host in _DOMAINS or host.partition(".")[2] in _DOMAINS


def is_in_copyright(name: Option) -> bool:
    return any("©" in found.document.text[max(0, found.start - 30) : found.end + 3] for found in name.mentions[:6])


class Likeness:
    """Gives the features that compare a value with the site's domain, page titles and e-mail addresses."""

    def __init__(self, site_id: str, titles: list[str], options: list[Option]) -> None:
        self.host = site_id.partition("/")[0]
        self.stem = compact(site_id.rpartition(".")[0] if "/" not in site_id else site_id.rpartition("/")[2])
        self.titles = compact(" ".join(titles[:8]))
        self.is_third_party = self.host in _DOMAINS
        self.people = [option for option in options if option.kind == "person"]
        self.emails = [option.value for option in options if option.field == "emails"]
        self.mailboxes = compact(" ".join(self.emails[:5]))
        self._known: dict[Option, list[str]] = {}
        self._own_domains: dict[str, bool] = {}

    @cached_property
    def surnames(self) -> set[str]:
        return {surname(person.value) for person in self.people}

    @cached_property
    def has_own_mail(self) -> bool:
        return any(self._is_own(email.partition("@")[2]) for email in self.emails)

    def of(self, option: Option) -> list[str]:
        if (known := self._known.get(option)) is None:
            known = self._known[option] = list(self._features(option))
        return known

    def is_site_word(self, word: str) -> bool:
        """Whether a folded word, in any grammatical case, is part of the domain."""
        return len(word) > 3 and word[: max(4, len(word) - 2)] in self.stem

    def _features(self, option: Option) -> Iterator[str]:
        value = option.value
        if option.kind == "person":
            name = surname(value)
            yield f"person_domain:{'within' if len(name) > 3 and name[:6] in self.stem else 'unlike'}"
            yield from self._where_named(name, "person_")
            if len(first := compact(value.partition(" ")[0])) > 3 and first in self.stem:
                yield "first_name_in_domain"
            return
        if not self.is_third_party and self._is_known_party(option):
            yield "known_party"
        if option.field in ("company_name", "trade_name"):
            parts = words(legal_form(value)[0] if option.field == "company_name" else value)
            yield f"domain:{self._grade(parts)}"
            yield from self._where_named("".join(parts), "")
            if option.kind == "company" and is_in_copyright(option):
                yield "in_copyright"
        elif option.field in NETWORKS:
            name = handle(value)
            yield "opaque" if _OPAQUE.fullmatch(name) else f"domain:{self._grade(words(name))}"
        elif option.field == "emails":
            yield from self._email_features(*value.split("@"))

    def _where_named(self, core: str, prefix: str) -> Iterator[str]:
        if len(core) > 2:
            if core in self.titles:
                yield f"{prefix}in_title"
                if self.titles.count(core) > 1:
                    yield f"{prefix}in_titles"
            if core in self.mailboxes:
                yield f"{prefix}in_email"

    def _email_features(self, user: str, domain: str) -> Iterator[str]:
        if self._is_own(domain):
            yield "own_domain"
        elif not is_freemail(domain):
            yield "other_domain_beside_own" if self.has_own_mail else "other_domain"
        parts = words(user)
        if not TOWNS.isdisjoint(parts):
            yield "box_like_town"
        if not self._is_own(domain) and self._grade(parts) != "unlike":
            yield "box_like_domain"
        elif any(part in self.surnames or part[1:] in self.surnames or part[:-1] in self.surnames for part in parts):
            yield "box_of_person"
        elif any(part in FIRST_NAMES or (part.endswith("ova") and len(part) > 5) for part in parts):
            yield "box_like_person"
        elif not _ROLES.isdisjoint(read_words(" ".join(parts)).cues):
            yield "box_like_role"

    def _is_own(self, domain: str) -> bool:
        if domain not in self._own_domains:
            self._own_domains[domain] = not is_freemail(domain) and (
                f".{self.host}".endswith(f".{domain}") or self._grade(words(domain.rpartition(".")[0])) != "unlike"
            )
        return self._own_domains[domain]

    def _grade(self, parts: list[str]) -> str:
        """Returns how far some words resemble the domain: `same`, `within`, `partly` or `unlike`."""
        core = "".join(parts)
        if len(core) < 2 or not self.stem:
            return "unlike"
        if fuzz.ratio(core, self.stem) >= 85:
            return "same"
        if (len(core) > 3 and core in self.stem) or (len(self.stem) > 2 and self.stem in core):
            return "within"
        if sum(len(part) for part in set(parts) if len(part) > 1 and part in self.stem) >= max(7, 0.6 * len(self.stem)):
            return "within"
        initials = "".join(part[0] for part in parts)
        shares_word = any(len(part) > 3 and part[:6] in self.stem for part in parts) or (
            len(core) < 4 and core in self.stem
        )
        return "partly" if shares_word or (len(initials) > 2 and initials[:3] in self.stem) else "unlike"

    def _is_known_party(self, option: Option) -> bool:
        value = option.value
        match option.field:
            case "company_name":
                return bool(_find_name(value))
            case "addresses":
                return bool(_find_street(value.street or ""))
            case "emails":
                return _is_listed(value.partition("@")[2])
            case "company_in" | "phones":
                return value in _NUMBERS
        return option.field in NETWORKS and compact(handle(value)) in _PROFILES
