"""Answers `firmy related`: which companies share a value with a given one, and what occurs near given words.

A passage is the text within `RADIUS` words of the query's first word. A folded word is in lower case and has no
diacritics. A word's forms are its Czech inflections.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import log
from typing import NamedTuple

from ..errors import FirmyError
from ..extraction.candidates.addresses.postal import same_address
from ..extraction.candidates.names.legal import core_name, legal_name
from ..stemming import SHORTEST_STEM, forms, stem
from ..store.database import Store
from ..store.full_text import (
    PAGE_BREAK,
    SiteText,
    all_sites_with,
    count_sites_with,
    sample_texts,
    shared_values,
    sites_with,
)
from ..text import compact, fold_words, squeeze
from ..vocabulary import vocabulary

RADIUS = 25  # a passage has this many words on either side of the query's first word
MOST_SITES = 300
MOST_PASSAGES = 8  # of one site
MOST_WORDS = 10  # of a query
BACKGROUND_SITES = 100  # sites without the words, which show what terms are common everywhere
SHOWN_RADIUS = 45  # characters on either side, in the example of a passage
LONGEST_WORD = 30  # characters, with the space; it bounds the text that is split into words
TERMS_SCORED = 10  # for each term that is shown

# The label of each kind of shared value, and how surely it links two companies when only those two have it.
_LINK_STRENGTHS = {
    "company_in": ("IČO", 1.0),
    "bank_account": ("bank account", 0.9),
    "email": ("e-mail", 0.8),
    "phone": ("phone", 0.8),
    "address": ("address", 0.5),
}
MASS_ADDRESS = 10  # with this many other companies, it is an office block or a registered-seat service

_UNIMPORTANT = frozenset(vocabulary("search", __package__)["unimportant"].split())


class Term(NamedTuple):
    """A word that is typical of the passages around the query."""

    term: str
    score: float
    sites: int
    occurrences: int


class Mention(NamedTuple):
    """A company whose own site has the words, or which another site names near them."""

    id: str  # of the site where it was found
    name: str
    passages: int
    example: str


class Neighbourhood(NamedTuple):
    """What occurs near the query's words."""

    terms: list[Term]
    sites: list[Mention]
    named: list[Mention]  # the other companies that the passages name
    is_sample: bool  # more sites have the words than were read
    total: int  # the sites with a passage; for a sample, all the sites that have the words anywhere


class Connection(NamedTuple):
    """A company that shares values with the given one. `reason` lists them."""

    id: str
    name: str
    score: float
    reason: str


class RelatedCompanies(NamedTuple):
    companies: list[Connection]  # strongest first
    mass_addresses: dict[str, int]  # each with the number of others there


class _Passage(NamedTuple):
    """The text around one occurrence of the query's words."""

    text: str
    words: list[str]  # in lower case, without diacritics
    example: str


def connections(store: Store, record_id: str) -> RelatedCompanies:
    """Returns the companies that share an IČO, a bank account, a contact or an address with this record."""
    holders: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)  # {(kind, value): {id: name}}
    is_same_place = cache(same_address)  # thousands of companies may have one address
    for kind, value, other_id, other_name, other_value in shared_values(store, record_id):
        if kind != "address" or value == other_value or is_same_place(value, other_value):
            holders[kind, value][other_id] = other_name or ""
    mass_addresses = {}
    reasons_by_company = defaultdict(list)
    for (kind, value), others in holders.items():
        if kind == "address" and len(others) >= MASS_ADDRESS:
            mass_addresses[value] = len(others)
        label, strength = _LINK_STRENGTHS[kind]
        # A value counts less the more companies share it, except an IČO, which is always one company.
        crowd = 1 if kind == "company_in" else len(others)
        reason = f"{label} {value}" + (f" (as do {crowd - 1} more)" if crowd > 1 else "")
        for company in others.items():
            reasons_by_company[company].append((strength / crowd**0.5, reason, value))
    companies = []
    for company, reasons in reasons_by_company.items():
        weights, texts, values = zip(*sorted(reasons, reverse=True), strict=True)
        if not mass_addresses.keys() >= set(values):
            companies.append(Connection(*company, sum(weights), "; ".join(texts)))
    return RelatedCompanies(sorted(companies, key=lambda company: (-company.score, company.id)), mass_addresses)


def neighbourhood(store: Store, query: str, stop: Sequence[str] = (), most: int = 20) -> Neighbourhood:
    """Returns the sites, terms and company names in the passages around the query's words, at most `most` of each.

    A passage counts if it has all the words of the query and none of those in `stop`.
    """
    groups, unwanted = _word_forms(query, stop)
    with store.reading() as connection:
        found = sites_with(connection, groups, MOST_SITES)
        with_words = count_sites_with(connection, groups) if len(found) == MOST_SITES else len(found)
        background = sample_texts(connection, BACKGROUND_SITES, without=[site.id for site in found])
    passages = {site: list(_passages(site.text, groups, unwanted)) for site in found}
    sites = _most_passages_first(passages.items())
    return Neighbourhood(
        terms=_typical_terms(list(passages.values()), {stem(group[0]) for group in groups}, background, most),
        sites=sites[:most],
        named=_named_companies(passages)[:most],
        is_sample=with_words > len(found),
        total=with_words if with_words > len(found) else len(sites),
    )


def all_sites_near(store: Store, query: str, stop: Sequence[str] = ()) -> list[Mention]:
    """Returns every site, however many, that has a passage with all the query's words and none of those in `stop`."""
    groups, unwanted = _word_forms(query, stop)
    with store.reading() as connection:
        found = all_sites_with(connection, groups)
        return _most_passages_first((site, list(_passages(site.text, groups, unwanted))) for site in found)


def _word_forms(query: str, stop: Sequence[str]) -> tuple[list[list[str]], set[str]]:
    """Returns a list of forms for each word of the query, and one set of the forms of all the words in `stop`.

    Unimportant words of the query are dropped, unless it has no others. Raises for no words or too many.
    """
    typed = fold_words(query).split()
    groups = [forms(word) for word in dict.fromkeys([w for w in typed if _is_important(w) or w.isdigit()] or typed)]
    if not 0 < len(groups) <= MOST_WORDS:
        raise FirmyError(f"Give from 1 to {MOST_WORDS} words to look for.")
    return groups, {form for word in fold_words(" ".join(stop)).split() for form in forms(word)}


def _most_passages_first(found: Iterable[tuple[SiteText, list[_Passage]]]) -> list[Mention]:
    """Returns each site that has a passage, with their number and an example, the site with the most passages first."""
    sites = [Mention(site.id, site.name or "", len(its), its[0].example) for site, its in found if its]
    return sorted(sites, key=lambda site: (-site.passages, site.id))


def _is_important(word: str) -> bool:
    """Returns whether a word is long enough, and rare enough, to be searched for or listed as a term."""
    return len(word) >= SHORTEST_STEM and word.isalpha() and word not in _UNIMPORTANT


def _passages(text: str, groups: list[list[str]], unwanted: set[str]) -> Iterator[_Passage]:
    """Yields the passages of a site's text that have every word of the query and no `unwanted` word.

    `groups` has a list of forms for each word of the query.
    """
    anchor = re.compile(rf" (?:{'|'.join(groups[0])})(?= |$)")
    count = 0
    for page in text.split(PAGE_BREAK):
        # Folding keeps positions, and the space in front lets the pattern start with a literal, which is far faster.
        page = f" {page}"
        folded, covered = fold_words(page).replace("\n", " "), 0
        for match in anchor.finditer(folded):
            if match.start() < covered:
                continue
            reach = RADIUS * LONGEST_WORD
            left, right = folded[max(0, match.start() - reach) : match.start()], folded[match.end() :][:reach]
            before, after = left.rsplit(None, RADIUS), right.split(None, RADIUS)
            start = match.start() - len(left) + (len(before.pop(0)) if len(before) > RADIUS else 0)
            end = match.end() + len(right) - (len(after.pop()) if len(after) > RADIUS else 0)
            near = [*before, match[0][1:], *after]
            if unwanted.isdisjoint(near) and not any(set(group).isdisjoint(near) for group in groups[1:]):
                example = squeeze(page[max(0, match.start() - SHOWN_RADIUS) : match.end() + SHOWN_RADIUS])
                yield _Passage(page[start : end + 1], near, f"…{example}…")
                covered, count = end, count + 1
                if count == MOST_PASSAGES:
                    return


def _typical_terms(sites: list[list[_Passage]], asked: set[str], background: list[str], most: int) -> list[Term]:
    """Returns the `most` terms that are most frequent in the passages and rare in the `background` texts (TF-IDF).

    `sites` has each site's passages, and `asked` the stems of the query, which are left out. Frequency is mainly the
    number of sites, not of occurrences, so that no single site can flood the list.
    """
    counts: Counter[str] = Counter()
    site_counts: Counter[str] = Counter()
    for passages in sites:
        near = [word for passage in passages for word in passage.words]
        counts.update(near)
        site_counts.update({stem(word) for word in set(near) if _is_important(word)} - asked)
    spellings = defaultdict(list)
    for word, _ in counts.most_common():
        spellings[stem(word)].append(word)
    background_words = [set(fold_words(text).split()) for text in background]
    terms = []
    for term, on_sites in site_counts.most_common(most * TERMS_SCORED):
        common = sum(not site.isdisjoint(spellings[term]) for site in background_words)
        count = sum(counts[word] for word in spellings[term])
        score = (on_sites + log(count / on_sites)) * log((len(background_words) + 2) / (common + 1))
        terms.append(Term(spellings[term][0], score, on_sites, count))
    terms.sort(key=lambda term: (-term.score, term.term))
    return [term._replace(term=_as_printed(term.term, sites)) for term in terms[:most]]


def _as_printed(word: str, sites: list[list[_Passage]]) -> str:
    """Returns a folded word with its diacritics restored, from its first occurrence in the sites' passages."""
    text = next(passage.text for passages in sites for passage in passages if word in passage.words)
    start = f" {fold_words(text)} ".replace("\n", " ").find(f" {word} ")
    return text[start : start + len(word)].lower() if start >= 0 else word


def _named_companies(sites: dict[SiteText, list[_Passage]]) -> list[Mention]:
    """Returns the companies whose legal names occur in the passages of others' sites, the most often named first."""
    found: dict[str, Mention] = {}
    for site, passages in sites.items():
        for passage in passages:
            name = legal_name(passage.text) or ""
            key = compact(core_name(name))
            if key and key not in compact(site.name or ""):
                known = found.get(key) or Mention(site.id, name, 0, passage.example)
                found[key] = known._replace(passages=known.passages + 1)
    return sorted(found.values(), key=lambda mention: (-mention.passages, mention.name))
