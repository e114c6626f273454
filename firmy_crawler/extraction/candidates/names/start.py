"""Finds where a company's name begins, reading leftwards from its legal form, such as "s.r.o.".

An introducer is a word that stands before a name and is no part of it, such as "firma". A joiner is a word that a name
may hold but not begin or end with, such as "a" or "pro". `data/names.toml` lists both.

A boundary, or edge, is the start of a line, a cell or an inline element, or punctuation that no name crosses. `tokens`
are the words before the legal form, `end` is where they end, and `form_end` is where the form ends.
"""

import re
from functools import lru_cache

from ....text import compact, fold
from ....vocabulary import EXTRACTION, folded_set, vocabulary
from ...reading.document import SEAM
from ..candidate import last_match_finder

NAME_WORDS = {kind: folded_set(listed) for kind, listed in vocabulary("names", EXTRACTION)["words"].items()}
INTRODUCERS, JOINERS = NAME_WORDS["introducers"], NAME_WORDS["joiners"]
# A year or the number of a clause before a name. An older year after a word is part of the name, as in Alfa 2000.
_YEAR = (
    r"(?:(?=20[12]\d)|(?<![^\W\d] )|(?<=ight )|(?<=roku )|(?<=roce )|(?<=ince )|(?<=ženo )|(?<=zena ))"
    r"\b(?:19|20)\d\d(?:[-–/]\d\d)?(?:\b[,.]?(?= \S)(?!.{0,2}$)|(?=[A-ZÁ-Ž][a-zá-ž]))"
    r"|(?<![^\n\t])\d\d?\.(?:\d\d?\.?(?= )|(?= (?!\w+(?:[ýáéíÝÁÉÍ]) |[A-Z]{1,2}[CK] )))"
)
_after_last_field_start = last_match_finder(rf"[\n\t\x1f:|•·©]|(?=\d)(?:{_YEAR})")
_FIELD_END = re.compile(
    r"\.?(?:$|[\n\t\x1f]| [|•·]| Všechna|,? IČ|,? se sídlem|,? [Tt]el|, [A-ZÁ-Ž][^\n,]{2,25} \d| \(dále)"
)
_IDENTIFIED = re.compile(r",? (?:IČ|se sídlem)")
_EDGE = (
    r"[\n\t:;|•·©®„“”\"()\[\]»«›>!?…*]|\s/\s|[^\x00-\u024f–—’´\ufffd]"  # punctuation and symbols
    r"|\.(?<=[^\W\d_]{4}\.)(?<!Dr\.) (?=\S)"  # the end of a sentence
    rf"|(?=\d)(?:{_YEAR})"
)
_after_last_edge = last_match_finder(_EDGE)
# A public institution's name runs on over quotation marks, and over line ends where it is plainly unfinished.
_after_last_public_edge = last_match_finder(rf"(?:{_EDGE})(?<![„“\"])(?<!,\n)(?<! a\n)(?<!\w [šŠ]kola\n)")
_FIELD_START_BEFORE = re.compile(r"(?:^|[\n\t\x1f:©|]) ?$")
_FIELD_ENDS_SOON = re.compile(r".{0,20}(?:$|[\n\t\x1f|]|IČ|se sídlem)")
_NAME_ENDINGS = ("webdesign", "realizace", "správce", "kontakt")  # introducers that may also end a name
_VERB = re.compile(r"(?:uje|ují|ává|ají|eme|íme|áme|írá|ízí|ádí|ádá|ěly?|ila|yla)$")
_PARTNERS = re.compile(r"(?:&| a) (?:partne|spol|syn)", re.I)
_INTRODUCERS_WITHIN_NAMES = ("a", "&", "na", "u", "mezi")  # a name that stands alone may hold these
_MORE_THAN_A_NAME = re.compile(r"(?:\d|[A-ZÁ-Ž]\w+ [A-ZÁ-Ž]\w+),|[()„“\"]|[^\W\d]{4}\. |, [A-ZÁ-Ž]")
_PARTNERSHIP = re.compile(
    r"(?:[A-ZÁ-Ž]\w+(?: (?:&|a) [A-ZÁ-Ž]\w+)?, ){1,3}(?:[A-ZÁ-Ž]\w+ (?:&|a) [A-ZÁ-Ž]\w+|advokátní kancelář)\Z"
)
_BRACKETS_OR_EXCLAMATION = re.compile(r"(?: \([A-ZČ][\w ]{1,18}\)|(?<=\w)!)\Z")  # Alfa (Czech Republic) s.r.o.
_QUOTED = re.compile(r"[„\"][^„“\"\n]{2,40}[“\"]\Z")
_WORD_AND_EDGE = re.compile(r"\b([A-ZÁ-Ž]\w+)([\x1f\n])\Z")
_TOKEN = re.compile(r"\S+")
_MAX_STANDALONE_WORDS = 10
_MAX_WORDS = 9
_MAX_NAME_LENGTH = 130


def name_start(text: str, end: int, form_end: int, is_public: bool) -> tuple[int, str] | None:
    """Returns the start of the name that ends at `end`, and how it was found. None if no name stands there.

    The second value is "boundary", "introducer", "lower_case" for a name without capitals, or "guess". `is_public`
    marks a public institution, whose name may hold commas and lower-case words, and so runs to the nearest boundary.
    """
    left = max(0, end - _MAX_NAME_LENGTH)
    if not is_public:
        left = max(left, text.rfind("\n", left, end))
    last, near = text[end - 1 : end], max(0, end - 60)
    quoted = _QUOTED.search(text, near, end) if last in '“"' and not is_public else None
    if whole := quoted or (_PARTNERSHIP.search(text, near, end) if "," in text[near:end] else None):
        return whole.start(), "boundary" if _starts_a_field(text, whole.start()) else "introducer"
    if last in ")!" and (enclosed := _BRACKETS_OR_EXCLAMATION.search(text, max(0, end - 22), end)):
        end = enclosed.start()
    if not is_public and (start := _start_of_standalone_name(text, left, end, form_end)) is not None:
        return start, "boundary"
    edge = (_after_last_public_edge if is_public else _after_last_edge)(text, left, end)
    return _start_in_sentence(text, edge, end, form_end, is_public)


def start_before_edge(text: str, start: int, host: str) -> int:
    """Returns `start`, a name's start, or the start of the word before it if only markup cut that word off.

    The word belongs to the name if the name begins in lower case, as in `<b>JISKRA</b> stavby s.r.o.`, or if the two
    words together are in `host`, the letters and digits of the site's host name.
    """
    if not (before := _WORD_AND_EDGE.search(text, max(0, start - 30), start)) or fold(before[1]) in INTRODUCERS:
        return start
    own = compact(text[start : start + 30].split()[0])
    is_in_the_domain = compact(before[1]) + own in host
    is_lower_case = text[start].islower() and not host.startswith(own)
    signs_needed = 2 if before[2] == "\n" else 1
    return before.start() if is_in_the_domain + is_lower_case >= signs_needed else start


def _start_in_sentence(text: str, edge: int, end: int, form_end: int, is_public: bool) -> tuple[int, str] | None:
    """Returns the start of a name in running text and how it was found, as `name_start` does, or None.

    The words are read leftwards from `end` to the position `edge`. `is_public` marks a public institution, whose name
    may hold commas and many lower-case words.
    """
    matches = list(_TOKEN.finditer(text, edge, end))
    tokens, starts = [match[0] for match in matches], [match.start() for match in matches]
    first, lower_run = None, 0  # the leftmost capitalised word so far, and the lower-case words before it
    for index in reversed(range(len(tokens))):
        token, count = tokens[index], len(tokens) - index
        is_capital = not token.islower() and any(map(str.isalnum, token))
        is_last_word_of_name = count == 1 and (is_capital or token in _NAME_ENDINGS)
        may_introduce = not is_public or (fold(token) not in JOINERS and first == index + 1)
        if not is_last_word_of_name and may_introduce and _is_introducer(tokens, index):
            if first is not None:
                return starts[first], "introducer"
            # A name in lower case is one word, or up to three if the words around it say that it is a name.
            is_after_firm = fold(token) in ("spolecnost", "firma") and JOINERS.isdisjoint(map(fold, tokens[index:]))
            is_announced = is_after_firm or _IDENTIFIED.match(text, form_end)
            return (starts[index + 1], "introducer") if count == 2 or (is_announced and 2 < count <= 4) else None
        is_listed = token.endswith(",") and first is not None and not _PARTNERS.search(text, starts[index], end)
        if not is_public and (count > _MAX_WORDS or is_listed or lower_run > 3):
            break
        if is_capital:
            # The first word of a sentence has a capital too, so far from the rest it is no part of the name.
            is_far = first is not None and lower_run > 1 and not is_public
            is_alone = is_far and _starts_a_field(text, starts[index]) and _FIELD_ENDS_SOON.match(text, end)
            if is_far and not (is_alone or _opens_a_long_name(tokens, index)):
                break
            first, lower_run = index, 0
            if index == 0 or (text[starts[index] - 1] == SEAM and not is_public):
                return starts[index], "boundary"
        elif fold(token) not in JOINERS:
            lower_run += 1
    if first is None and 0 < len(tokens) <= 2 and JOINERS.isdisjoint(map(fold, tokens)):
        return starts[0], "lower_case"
    return None if first is None else (starts[first], "guess")


def _opens_a_long_name(tokens: list[str], index: int) -> bool:
    """Tells whether the word at `index` may begin a long name: it is like "Centrum", or follows an introducer."""
    before = tokens[index - 1] if index else ""
    is_introduced = before.islower() and fold(before) not in JOINERS and _is_introducer(tokens, index - 1)
    return is_introduced or fold(tokens[index]) in NAME_WORDS["openers"]


def _starts_a_field(text: str, start: int) -> bool:
    """Tells whether a position is at the start of a line, a cell or an element, or right after a label's colon."""
    return bool(_FIELD_START_BEFORE.search(text[max(0, start - 3) : start]))


def _is_introducer(tokens: list[str], index: int) -> bool:
    """Tells whether the word at `index` introduces the name that follows it, and so is no part of that name."""
    token, before, after = tokens[index], tokens[index - 1] if index else "", "".join(tokens[index + 1 : index + 2])
    word = fold(token).strip(",.")
    if word == "spolecnost" and (token.endswith(",") or (before.istitle() and fold(before) in NAME_WORDS["kinds"])):
        return False  # Stavební společnost Alfa
    if token.istitle() and (word in NAME_WORDS["first_words"] or word in JOINERS) and _begins_a_name(tokens, index):
        return False
    if token == "SPOLEK" and after.isupper() and not before.isupper():
        return False  # in the same capitals as the rest of the name
    if word in JOINERS:  # Centrum pro rodinu, but not: smlouva mezi námi a Alfou
        is_after_a_name = before.isupper() or (before.istitle() and fold(before) not in INTRODUCERS)
        return word.isalpha() and not after.islower() and not is_after_a_name and (index > 0 or token.islower())
    return word in INTRODUCERS or (token.islower() and bool(_VERB.search(token)))


def _begins_a_name(tokens: list[str], index: int) -> bool:
    """Tells whether the capitalised introducer at `index` is really the first word of a name.

    "Společnost" (company, society) is so in "Společnost přátel Lhoty" (Society of Friends of Lhota).
    """
    is_a_noun_for_any_firm = fold(tokens[index]) in ("spolecnost", "firma", "organizace")
    if index:
        return tokens[index - 1].isalpha() and tokens[index - 1].islower() and not is_a_noun_for_any_firm
    return "".join(tokens[1:2]).islower() and len(tokens) > 1 + is_a_noun_for_any_firm


def _start_of_standalone_name(text: str, left: int, end: int, form_end: int) -> int | None:
    """Returns the name's start if it has a line, cell or element to itself, and otherwise None.

    Such a name may have any capitals. The search goes no further back than the position `left`.
    """
    if not _FIELD_END.match(text, form_end):
        return None
    field = text[_after_last_field_start(text, left, end) : end].lstrip()
    return end - len(field) if _is_only_a_name(field) else None


@lru_cache(maxsize=256)  # a site's pages repeat its name
def _is_only_a_name(field: str) -> bool:
    """Tells whether the text of a line, a cell or an element, up to a legal form, is a name and not a sentence."""
    tokens = field.split()
    if not 0 < len(tokens) <= _MAX_STANDALONE_WORDS or not field[0].isalnum() or _MORE_THAN_A_NAME.search(field):
        return False
    first = fold(tokens[0])
    is_opened = tokens[0].istitle() and first in NAME_WORDS["openers"]  # Spolek rodičů při ZŠ Lhota
    allowed = JOINERS | {"spolek"} if is_opened else _INTRODUCERS_WITHIN_NAMES
    suspects = [index for index, token in enumerate(tokens[:-1]) if fold(token) not in allowed]
    is_sentence = any(_is_introducer(tokens, index) for index in suspects)
    return not is_sentence and fold(tokens[-1]) not in JOINERS
