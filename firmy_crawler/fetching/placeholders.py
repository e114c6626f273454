"""Recognises placeholders, which are pages that are served instead of a firm's own, such as a parked domain's.

A placeholder is known by its phrases, or by its subject and its links. A provider is a hosting provider. A notice is a
message that replaces a page's content, such as an error. An IČO is a Czech company's registration number.
"""

import re
from urllib.parse import urlsplit

from ..domains import registered_domain
from ..messages import Message
from ..text import compact, fold, words
from ..vocabulary import folded_set, phrase_finder, vocabulary
from .failures import Blocked, FetchError, NotFound, NoWebsite, Unreachable
from .names import LABELLED_ICO, PHONE, SHORTEST_NAME, PageClues, follows_name, name_of, readable_host
from .page_checks import needs_scripts

SHORT_CONTENT = 600  # characters; a page with more content may well talk about an outage
MAX_MOTTO = 60  # characters
NO_SUBJECT = 8  # characters before a verb, which leave room for no more than "právě"
FEW_LINKS = 3
MAX_OWN_PAGES = 5  # a seller's template may have its own terms and contact pages
NOTICE_LINES = 3  # at the top of the content
BRAND_WORDS = 3  # Content of so few words may be only a brand's name.
OFFER_POINTS = 5  # at which a page counts as an offer of its domain
OWN_NAME = "ownname"  # stands for the site's domain in the text, and in the cues

_BRAND_LINE = re.compile(r"\s[-|:~]\s|:|vit[ae]|welcome")  # a motto or a greeting beside the name
_NAMED_DOMAIN = re.compile(rf"\b(?:domen[auy]|domain):? {OWN_NAME}")
_SENTENCE_END = re.compile(r"[.!?] |\n")
_SENDING_TO = re.compile(r"\bna (?:tuto )?adresu")
_WEBSITE_WORD = re.compile(r"\b(?:webu?|stránk\w+|e-?shopu?|serveru?|(?:web)?site)\b", re.IGNORECASE)
_OWN_HEADING = re.compile(r"\b(?:kontakt|contact|podmink|udaj|gdpr|o nas\b)")

_KINDS = vocabulary("placeholders", __package__)
_TITLES = {title: kind for kind, entry in _KINDS.items() for title in entry.get("titles", ())}
_find_phrases = phrase_finder({kind: entry["phrases"] for kind, entry in _KINDS.items() if "phrases" in entry})
_find_hint = phrase_finder({kind: entry["hints"] for kind, entry in _KINDS.items() if "hints" in entry})
_find_excuse = phrase_finder({kind: entry["excuses"] for kind, entry in _KINDS.items() if "excuses" in entry})
_find_cues = phrase_finder(vocabulary("shapes", __package__)["cues"])
_OFFER_WORDS = folded_set(vocabulary("shapes", __package__)["offer_words"])
_FREEMAIL = folded_set(vocabulary("emails", "firmy_crawler.extraction")["freemail"])

# Each kind of placeholder, with the failure that it means and the code of that failure's message.
_FAILURES: dict[str, tuple[type[FetchError], str]] = {
    "parked": (NoWebsite, "site.parked"),
    "empty": (NoWebsite, "site.hosting_page"),
    "stranger": (NoWebsite, "site.strangers_page"),
    "challenge": (Blocked, "site.robot_check"),
    "maintenance": (Unreachable, "site.maintenance"),
    "error": (Unreachable, "site.error_page"),
    "blank": (Unreachable, "site.blank_page"),
    "missing": (NotFound, "site.missing_page"),
}


def reject_placeholder(page: PageClues, is_forwarding: bool = False) -> None:
    """Raises a FetchError if a home page is a parked domain's, a provider's, a bot check or an error notice.

    `is_forwarding` says that the page only redirects its visitors. Such a page is always nearly empty, so it is judged
    by known phrases alone.
    """
    found = _find_phrases(f"{page.title} . {page.document.text if page.is_short else page.heading}")
    kind = next((kind for kind, _ in found if kind in ("parked", "empty", "challenge")), None)
    if not kind and not is_forwarding:
        if _has_sale_heading(page) or (page.is_short and (_scores_as_offer(page) or _sells_only_the_site(page))):
            kind = "parked"
        elif _is_providers_page(page):
            kind = "empty"
        else:
            kind = _notice_kind(page) or ("stranger" if _has_only_another_firms_ico(page) else None)
    if kind:
        failure, code = _FAILURES[kind]
        raise failure(Message(code))


def reject_failed_page(page: PageClues) -> None:
    """Raises if an inner page is only an error notice or the provider's default page."""
    if kind := _notice_kind(page):
        failure, code = _FAILURES[kind]
        raise failure(Message(code))
    if _is_providers_page(page):
        raise NotFound(Message("site.hosting_page"))


def is_strangers_page(page: PageClues, home_title: str, is_guess: bool) -> bool:
    """Returns whether an inner page seems to belong to another firm, like a provider's "not found" page.

    Such a page shares no word with `home_title` and has no link, e-mail or IČO of the site. Unless we guessed its URL
    (`is_guess`), it must also name another firm as its owner.
    """
    if not is_guess and len(page.document.text) > SHORT_CONTENT:
        return False
    if any(len(word) >= SHORTEST_NAME for word in set(words(home_title)) & set(words(page.title))):
        return False
    has_own_heading = _OWN_HEADING.search(fold(" ".join(page.headlines)))
    if has_own_heading or page.own_pages or page.has_own_mail() or page.has_own_ico():
        return False
    if is_guess:
        return bool(page.other_hosts or page.mail_hosts or all(page.headlines))
    return all(page.headlines) and _names_another_owner(page)


def _notice_kind(page: PageClues) -> str | None:
    """Returns the kind of notice, such as "maintenance", that is the page's whole content, or None for a real page."""
    content, headlines = page.content, " . ".join(page.headlines)
    titled_kind = next(filter(None, (_TITLES.get(" ".join(words(head))) for head in page.headlines)), None)
    if sum(map(len, content)) >= SHORT_CONTENT:
        # A server's or a firewall's own page may explain at length, but says what it is in its title.
        in_title = titled_kind or next((kind for kind, _ in _find_phrases(page.title) if kind != "parked"), None)
        return in_title if in_title and page.is_short and len(page.own_pages) <= FEW_LINKS else None
    if not page.document.text and all(element.tag in ("html", "head", "body") for element in page.document.root.iter()):
        return "blank"
    has_ico = page.has_ico_in_content()  # A page that gives a firm's details has more on it than a notice.
    if titled_kind and not (has_ico and titled_kind == "maintenance"):
        return titled_kind
    if found := _find_phrases(headlines):
        return found[0][0]
    # On a page with its own heading or a menu, a notice may be only one part of real content.
    text = " . ".join([page.title, *content])
    is_only_message = (len(content) <= NOTICE_LINES and not has_ico) or _find_hint(headlines)
    about_website = text if is_only_message else " . ".join(filter(_WEBSITE_WORD.search, content))
    if (found := _find_phrases(text) or _find_hint(about_website)) and len(page.own_pages) <= FEW_LINKS:
        # Below the first lines, a notice's phrase belongs to a broken widget or to news.
        at_top = {phrase for line in content[:NOTICE_LINES] for _, phrase in _find_phrases(line) + _find_hint(line)}
        if found[0][1] in at_top:
            return found[0][0]
    return None if has_ico else _apology_kind(page)


def _apology_kind(page: PageClues) -> str | None:
    """Returns a kind of notice, such as "maintenance", if the page only apologises or asks for patience, or None.

    A page that gives an e-mail address or a phone number is not such a notice.
    """
    text = " . ".join([*page.headlines, *page.content])
    found = _find_excuse(text)
    if not found or "@" in text or PHONE.search(text):
        return None
    if needs_scripts(page.document) or page.document.root.find(".//frame") is not None:
        return None
    return found[0][0] if _find_excuse(page.heading) or not page.own_pages else None


def _has_sale_heading(page: PageClues) -> bool:
    """Returns whether the heading names the site's domain, as in "Domain alfa.cz", and the page talks of a sale."""
    is_headed = _NAMED_DOMAIN.search(_with_name_marked(page.heading, page.site))
    return bool(is_headed) and "trade" in _cue_groups(page.document.text) and not page.is_about_site()


def _scores_as_offer(page: PageClues) -> bool:
    """Returns whether a short page scores enough points to count as an offer to sell its domain.

    The page gets points for naming the domain prominently, for words about domains and trade, for having little other
    text, and for another firm's e-mail address.
    """
    title, heading = (_with_name_marked(head, page.site) for head in page.headlines)
    text = _SENDING_TO.sub("", f"{title}\n{_with_name_marked(page.document.folded, page.site)}")
    cues = _cue_groups(text)
    is_subject = OWN_NAME in heading and not _BRAND_LINE.search(heading)
    if is_subject:
        points = 3
    elif OWN_NAME in title + heading or "this" in cues:
        points = 2
    elif OWN_NAME in text:
        points = 1
    else:
        return False
    is_sale = "sale" in cues and any(map(_sells_the_domain, _SENTENCE_END.split(text)))
    # A firm may be named after its domain. It then states its IČO, and uses that name in its text or heading.
    name = compact(name_of(page.site))
    uses_name = any(len(word) > 3 and word[:5] in name for word in words(text.replace(OWN_NAME, "")))
    is_namesake = page.has_ico_in_content() and (uses_name or (heading == OWN_NAME and not _has_business_contact(page)))
    if not (is_sale or cues & {"this", "domain"}) and (is_namesake or page.has_own_ico()):
        return False
    naming = " . ".join([title, heading, *(line for line in text.split("\n") if OWN_NAME in line)])
    points += 2 if "this" in cues or "domain" in (cues if is_subject else _cue_groups(naming)) else "domain" in cues
    points += ("trade" in cues) + 2 * is_sale + (page.is_tiny and not uses_name)
    points += -1 if page.has_own_mail() else bool(page.mail_hosts) and _has_business_contact(page)
    return points >= OFFER_POINTS and len(page.own_pages) <= MAX_OWN_PAGES


def _sells_the_domain(sentence: str) -> bool:
    """Returns whether a sentence says that something is for sale, and names the domain or no other subject."""
    found, said = dict(_find_cues(sentence)), " ".join(words(sentence))
    names_domain = OWN_NAME in sentence or "this" in found or "domain" in found
    return "sale" in found and (names_domain or said.find(found["sale"]) < NO_SUBJECT)


def _sells_only_the_site(page: PageClues) -> bool:
    """Returns whether a nearly empty page opens with a sales offer that names no goods other than the site itself."""
    heading = _with_name_marked(page.heading, page.site)
    first_line = next((line for line in page.content if line != page.heading), "")
    opening = _SENTENCE_END.split(_with_name_marked(first_line, page.site))[0]
    names_the_site = OWN_NAME in heading or "domain" in _cue_groups(heading) or "tento web" in heading
    offer = heading if names_the_site and "trade" in _cue_groups(heading) else f"{heading} {opening}"
    if not heading or not page.is_tiny or "trade" not in _cue_groups(offer):
        return False
    names_goods = any(word.isalpha() and word not in _OFFER_WORDS for word in words(offer))
    return not (names_goods or page.has_own_mail()) and len(page.own_pages) <= MAX_OWN_PAGES


def _is_providers_page(page: PageClues) -> bool:
    """Returns whether a short page is a hosting provider's: it lacks the site's name and hardly links into the site."""
    cues = _cue_groups(f"{page.title} . {page.document.text}") if page.is_short else set()
    if not cues & {"provider", "absent", "technical"} or page.is_about_site() or page.has_own_ico():
        return False
    if len(page.own_pages) > MAX_OWN_PAGES or page.has_own_mail():
        return False
    opening = [*page.headlines, *page.content[:NOTICE_LINES]]
    only_subjects = _cue_groups(" . ".join(opening)) if page.is_tiny else set()
    says_absent = any({"absent", "web"} <= _cue_groups(line) for line in opening)
    if not page.own_pages and (says_absent or "technical" in only_subjects) and _names_another_owner(page):
        return True
    if "provider" not in cues:
        return False
    is_headed = "provider" in _cue_groups(" . ".join(page.headlines))
    if says_absent and (is_headed or page.is_tiny):
        return True
    has_providers_menu = len(set(page.other_hosts)) == 1 and len(page.other_hosts) >= FEW_LINKS
    is_about_hosting = (is_headed and _has_business_contact(page)) or "provider" in only_subjects
    return not page.own_pages and (has_providers_menu or is_about_hosting)


def _has_only_another_firms_ico(page: PageClues) -> bool:
    """Returns whether a nearly empty page is another firm's placeholder, with that firm's IČO in its footer.

    The page must also mention the site's domain or link to the other firm.
    """
    if not page.is_tiny or not LABELLED_ICO.search(page.document.folded) or page.has_ico_in_content():
        return False
    if page.has_own_mail() or page.is_about_site() or page.has_own_ico():
        return False
    pages = {url for url in page.own_pages if urlsplit(url).path != "/"}  # Links like /?q=… are not pages.
    lines = (_with_name_marked(line, page.site) for line in page.content)
    names_domain = any(OWN_NAME in line and not (len(line) < MAX_MOTTO and _BRAND_LINE.search(line)) for line in lines)
    if names_domain:
        return not pages or (len(pages) < FEW_LINKS and _names_another_owner(page))
    # A page with a phone number or with only a brand's name is a firm's second domain, and not a placeholder.
    said = " ".join(page.content)
    is_only_brand = not (page.other_hosts or _cue_groups(said)) and 0 < len(words(said)) <= BRAND_WORDS
    return not (pages or is_only_brand or any(map(PHONE.search, page.content))) and _names_another_owner(page)


def _names_another_owner(page: PageClues) -> bool:
    """Returns whether the page names another firm as its owner, whose domain has all its outside links and e-mails.

    The name of that domain must be in the title or before the first IČO. Free mail providers are ignored.
    """
    domains = {registered_domain(host) for host in page.other_hosts + page.mail_hosts} - _FREEMAIL
    if len(domains) != 1:
        return False
    domain, ico = domains.pop(), LABELLED_ICO.search(page.document.folded)
    is_in_title = compact(name_of(domain)) in compact(page.title)
    return is_in_title or bool(ico and follows_name(page.document, ico.start(), domain))


def _has_business_contact(page: PageClues) -> bool:
    """Returns whether the page has an e-mail address that is not free mail, or has none and links to one other host."""
    return not _FREEMAIL.issuperset(page.mail_hosts) if page.mail_hosts else len(set(page.other_hosts)) == 1


def _with_name_marked(text: str, site: str) -> str:
    """Returns the text in lower case without diacritics, with the site's domain replaced by the marker OWN_NAME.

    The domain stays as it is inside an e-mail address.
    """
    folded, host = fold(text), readable_host(site)
    if host not in folded:  # This test saves compiling a pattern for most sites.
        return folded
    return re.sub(rf"(?<![@\w-])(?:www\.)?{re.escape(host)}\b", OWN_NAME, folded)


def _cue_groups(text: str) -> set[str]:
    """Returns the topics, such as "sale" or "provider", whose phrases from data/shapes.toml the text contains."""
    return {group for group, _ in _find_cues(text)}
