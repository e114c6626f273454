"""Adds `description`, `cms`, `is_shop` and `closure` to a record, and says so if a page was not read whole.

A platform is a CMS, a site builder or a shop system. A trace is a text that it leaves in the HTML of its sites.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...messages import Message
from ...record import Company, Evidence
from ...text import UPPER, compact, fold, fold_words, squeeze, words
from ...vocabulary import entries, folded_set, phrase_finder, vocabulary
from ..aggregation.redaction import without_contacts
from ..reading.document import Document
from .country import add_note

_CLOSURE_WORDING = {name: " ".join(text.split()) for name, text in vocabulary("closure", __package__).items()}
_NOTICE, _RULED_OUT, _ONLY_IN_PART, _NOT_A_NAME = (
    re.compile(_CLOSURE_WORDING[name].format_map(_CLOSURE_WORDING), re.VERBOSE)
    for name in ("notice", "ruled_out", "limited", "no_name")
)

_SENTENCE_END = re.compile(r"(?<=[a-z]{4})[.!] |\n")
_NOTICE_REACH = 200  # characters on either side of a notice, within which its sentence is sought

_MIN_LENGTH, _MAX_LENGTH = 20, 300  # characters of a description
_FIRST_PARAGRAPHS = 10  # of a page; further down it speaks of single products and news
_FIRST_SENTENCES = 3
_MIN_PARAGRAPH_LENGTH = 45
# A sentence's score starts at one of these, by where it stands.
_META_DESCRIPTION_SCORE, _TITLE_SCORE, _BODY_SCORE = 1.5, 1.0, 0.6
_PARAGRAPH_PENALTY, _SENTENCE_PENALTY = 0.08, 0.4  # for each one before it
_DOING_BONUS, _SUMMARY_BONUS = 1.5, 0.5
_TRADES_BONUS = (0, 1.0, 1.5, 2.0)  # by the number of words for trades
_MIN_SCORE = 2.0
_CLEAR_SCORE = 2.5  # no better sentence than this is looked for

_WORDING = vocabulary("wording", __package__)["description"]
_ABBREVIATIONS = folded_set(_WORDING["abbreviations"])
_find_cues = phrase_finder({kind: _WORDING[kind] for kind in ("doing", "trade", "other")})
_FULL_STOP = re.compile(rf"[.!?]+ (?=[{UPPER}0-9„])")
_DATE_ADDRESS_OR_MARKUP = re.compile(
    r"\b\d\d?\.(?:[ –-]?\d\d?\.| \w+ 20\d\d)|\d/\d+\w?,|\b\d{3} \d\d\b|[<>{}#\ufffd]|&\w+;|https?:"
)

_PLATFORMS = vocabulary("platforms", __package__)
# Each platform's name, a place to look, and the text to find there. A credit may be a mere link, so it comes last.
_TRACES = [
    (name, kind, trace)
    for name, listed in _PLATFORMS.items()
    for kind in ("signs", "assets")
    for trace in listed.get(kind, ())
]
_TRACES += [(name, "credit", f"//{listed['credit']}") for name, listed in _PLATFORMS.items() if "credit" in listed]
_GENERATOR_META_NAMES = ("generator", "web_author", "application-name")
_VENDOR = re.compile(r"s\.r\.o|\.c(?:z|om)\b", re.IGNORECASE)  # as an author, unlike a person
_CREDIT_LINKS = 15  # a platform's credit is among so many last links of the page

_SHOP_WORDS = {
    kind: {" ".join(fold_words(phrase).split()) for phrase in entries(listed)}
    for kind, listed in vocabulary("wording", __package__)["shop"].items()
}
_CART_PATH = re.compile(
    r"[/=](?:nakupni-|shopping-?)?(?:kosik|cart|basket)(?:$|[/?.#&])|^(?:kosik|cart)\b", re.IGNORECASE
)
_PRICE = re.compile(r"\d(?:,-)?\s?(?:kc|czk)\b")
# Most sites have none of these in their links, which then need no closer look.
_SHOP_HINTS = ("shop", "ovy obchod", "online obchod", "kosik", "cart", "basket")
_MAX_LABEL_LENGTH = 25

# These come from rules, which give no probability of their own.
_CONFIDENCE = 0.9
_LOW_CONFIDENCE = 0.7


class _Sentence(NamedTuple):
    """A sentence that could be the site's description."""

    score: float
    text: str
    page: Document
    is_metadata: bool


def closure_notice(home: Document, company: Company) -> str | None:
    """Returns the words in which the home page says that the company has ceased trading, or None.

    The rest of their sentence is left out, because it may name a person's contacts.
    """
    text = home.folded
    if "konc" not in text or ("cinnost" not in text and "podnikani" not in text):  # every notice has these words
        return None
    for found in _NOTICE.finditer(text):
        before = _SENTENCE_END.split(text[max(0, found.start() - _NOTICE_REACH) : found.start()])[-1]
        after = _SENTENCE_END.split(text[found.end() - 4 : found.end() + _NOTICE_REACH])[0][4:]
        if _RULED_OUT.search(f"{before} {found[0]}") or _ONLY_IN_PART.match(after) or after.rstrip().endswith("?"):
            continue
        if not found["third_person"] or _is_own_company(before, company):
            return squeeze(home.text[found.start() : found.end()])
    return None


def add_profile(company: Company, documents: list[Document]) -> None:
    """Sets the record's `description`, `cms`, `closure` and `is_shop` from the site's pages, the home page first."""
    if not documents:
        return
    home = documents[0]
    if sentence := _best_description(documents):
        method = "metadata" if sentence.is_metadata else "regex"
        confidence = _CONFIDENCE if sentence.score >= _CLEAR_SCORE else _LOW_CONFIDENCE
        evidence = Evidence(sentence.text, sentence.page.url, sentence.text, method, confidence)
        _set_field(company, "description", evidence)
    if platform := _platform_of(home):
        _set_field(company, "cms", Evidence(platform[0], home.url, platform[1], "regex", _CONFIDENCE))
    if notice := closure_notice(home, company):
        _set_field(company, "closure", Evidence(notice, home.url, notice, "regex", _CONFIDENCE))
    company.is_shop = False
    if sign := platform[1] if platform and _PLATFORMS[platform[0]].get("shop") else _sign_of_a_shop(home):
        _set_field(company, "is_shop", Evidence(True, home.url, sign[:100], "regex", _CONFIDENCE))


def note_unread(company: Company, documents: list[Document]) -> None:
    """Sets the record's status to `partial`, with the reason, if a size limit left a part of any page unread."""
    for document in documents:
        if document.unread:
            add_note(company, Message("record.page_cut", url=document.url, cause=document.unread))
            company.status = "partial"


def _is_own_company(subject: str, company: Company) -> bool:
    """Tells whether `subject`, the words before the verb of a closure notice, means the site's own company.

    It may mean a supplier instead, for instance.
    """
    clause = re.split(r"\bze\b|:", subject)[-1]
    names = words(_NOT_A_NAME.sub(" ", clause))
    own = compact(f"{company.company_name or ''} {company.trade_name or ''} {company.id}")
    if names:
        return all(name in own for name in names) and any(len(name) > 2 for name in names)
    return bool(re.search(_CLOSURE_WORDING["company"], clause, re.VERBOSE))


def _best_description(documents: list[Document]) -> _Sentence | None:
    """Returns the sentence that best says what the operator does, from the home page and the first "about" page."""
    home, best = documents[0], None
    summary = home.meta.get("description") or home.meta.get("og:description", "")
    pages = [home, *(document for document in documents if document.kind == "about")][:2]
    in_summary = _descriptions_in(summary, home, _META_DESCRIPTION_SCORE, is_metadata=True)
    for found in chain(in_summary, *map(_descriptions_in_text, pages)):
        if found.score >= _CLEAR_SCORE:
            return found
        if not best or found.score > best.score:
            best = found
    return best or next(_descriptions_in(home.title, home, _TITLE_SCORE, is_metadata=True), None)


def _descriptions_in_text(page: Document) -> Iterator[_Sentence]:
    """Yields the possible descriptions in a page's first paragraphs. Those further down score less."""
    paragraphs = (line.text for line in page.lines if len(line.text) >= _MIN_PARAGRAPH_LENGTH and line.zone != "nav")
    for number, paragraph in enumerate(islice(paragraphs, _FIRST_PARAGRAPHS)):
        yield from _descriptions_in(paragraph, page, _BODY_SCORE - _PARAGRAPH_PENALTY * number, is_metadata=False)


def _descriptions_in(paragraph: str, page: Document, base_score: float, is_metadata: bool) -> Iterator[_Sentence]:
    """Yields those of a paragraph's first sentences that score high enough to be the site's description.

    A sentence starts from `base_score`, and gains for words that state an activity or name a trade. `is_metadata` says
    that the paragraph is the page's meta description or title.
    """
    for number, text in enumerate(islice(_sentences(squeeze(paragraph[: 3 * _MAX_LENGTH])), _FIRST_SENTENCES)):
        is_cut = (text[0].islower() and not is_metadata) or text.endswith(("?", ":", ",", "…", "..."))
        if not _MIN_LENGTH <= len(text) <= _MAX_LENGTH or is_cut or not text.isprintable():
            continue
        kinds = [kind for kind, _ in set(_find_cues(text))]
        trades = min(kinds.count("trade"), 3)
        score = base_score - _SENTENCE_PENALTY * number + _DOING_BONUS * ("doing" in kinds) + _TRADES_BONUS[trades]
        # A summary's first sentence is about the site even in words that no list has.
        is_summary = base_score == _META_DESCRIPTION_SCORE and not number and len(text) > 2 * _MIN_LENGTH
        score += _SUMMARY_BONUS * is_summary
        if score >= _MIN_SCORE and "other" not in kinds and _is_plain_prose(text):
            yield _Sentence(score, text, page, is_metadata)


def _is_plain_prose(text: str) -> bool:
    """Tells whether the text is free of dates, addresses, contacts and markup."""
    return not _DATE_ADDRESS_OR_MARKUP.search(text) and without_contacts(text, set()) == text


def _sentences(paragraph: str) -> Iterator[str]:
    """Splits a paragraph into sentences. The full stop of an initial, an ordinal or an abbreviation ends none."""
    start = 0
    for stop in _FULL_STOP.finditer(paragraph):
        word = paragraph[start : stop.start()].rpartition(" ")[2].rpartition(".")[2].lstrip("(")
        is_short_form = len(word) == 1 or (word.isdigit() and len(word) < 3) or fold(word) in _ABBREVIATIONS
        if not is_short_form:
            yield paragraph[start : stop.end() - 1]
            start = stop.end()
    if paragraph:
        yield paragraph[start:]


def _set_field(company: Company, field: str, evidence: Evidence) -> None:
    """Sets a field of the record to the evidence's value, and keeps the evidence."""
    setattr(company, field, evidence.value)
    company.evidence[field] = [evidence]


def _platform_of(home: Document) -> tuple[str, str] | None:
    """Returns the name of the site's platform and the trace that shows it, or None.

    Traces are sought in the classes of html and body and the generator tags ("signs"), in the URLs of scripts and link
    elements ("assets"), and in the page's last links ("credit"). Text and pictures may be about any platform.
    """
    signs, assets = [home.root.get("class", "")], []
    for element in home.head_elements:
        if (tag := element.tag) == "body":
            signs.append(element.get("class", ""))
        elif tag in ("link", "script"):
            assets.append(element.get("href") or element.get("src", ""))
        elif tag == "meta":
            name, content = element.get("name", "").lower(), element.get("content", "")
            if name in _GENERATOR_META_NAMES or (name == "author" and _VENDOR.search(content)):
                signs.append(content)
    credit = " ".join([link.href for link in home.links[-_CREDIT_LINKS:]]).replace("//www.", "//")
    places = {"signs": " ".join(signs).lower(), "assets": " ".join(assets).lower(), "credit": credit}
    return next(((name, trace) for name, kind, trace in _TRACES if trace in places[kind]), None)


def _sign_of_a_shop(home: Document) -> str | None:
    """Returns the link or button text, or the cart's URL, that shows that the site is an online shop, or None.

    Site builders add a cart to any site, so a cart counts only if the page also has prices or names its terms of sale.
    """
    cart = None
    links = fold(" ".join([f"{link.text} {link.href}" for link in home.links]))
    for link in home.links if any(hint in links for hint in _SHOP_HINTS) else ():
        label = " ".join(fold_words(link.text).split()) if len(link.text) <= _MAX_LABEL_LENGTH else ""
        if label in _SHOP_WORDS["section"] and link.zone != "footer":
            return link.text
        if not cart and (label in _SHOP_WORDS["cart"] or _CART_PATH.search(link.href)):
            cart = link.text or link.href
    if cart and ("obchodni podminky" in home.folded or _PRICE.search(home.folded)):
        return cart
    if "kc" not in home.folded and "czk" not in home.folded:
        return None
    labels = f"{fold(' '.join(_button_texts(home)))} {links}"
    return next((phrase for phrase in sorted(_SHOP_WORDS["ordering"]) if phrase in labels), None)


def _button_texts(page: Document) -> Iterator[str]:
    """Yields the texts of the page's buttons and submit inputs."""
    for button in page.root.iter("button", "input"):
        if button.tag == "button":
            yield from button.itertext()
        elif button.get("type") == "submit":
            yield button.get("value", "")
