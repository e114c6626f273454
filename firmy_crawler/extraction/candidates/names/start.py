"""Finds where a company's name begins, reading leftwards from its legal form."""

import re

from ....text import compact, fold
from ....vocabulary import folded_set
from ...lexicon import lexicon
from ...reading.document import SEAM

_WORDS = lexicon("names")["words"]
_LEADS, _JOINERS, _KINDS, _OPENERS = (folded_set(_WORDS[name]) for name in ("leads", "joiners", "kinds", "openers"))
_FIRST_WORDS = folded_set(_WORDS["first_words"])
# A year or the number of a clause before a name. An older year after a word is part of the name, as in Alfa 2000.
_YEAR = (
    r"(?:(?=20[12]\d)|(?<![^\W\d] )|(?<=ight )|(?<=roku )|(?<=roce )|(?<=ince )|(?<=ženo )|(?<=zena ))"
    r"\b(?:19|20)\d\d(?:[-–/]\d\d)?(?:\b[,.]?(?= \S)(?!.{0,2}$)|(?=[A-ZÁ-Ž][a-zá-ž]))"
    r"|(?<![^\n\t])\d\d?\.(?:\d\d?\.?(?= )|(?= (?!\w+(?:[ýáéíÝÁÉÍ]) |[A-Z]{1,2}[CK] )))"
)
_FIELD_START = re.compile(rf"[\n\t\x1f:|•·©]|{_YEAR}")
_FIELD_END = re.compile(
    r"\.?(?:$|[\n\t\x1f]| [|•·]| Všechna|,? IČ|,? se sídlem|,? [Tt]el|, [A-ZÁ-Ž][^\n,]{2,25} \d| \(dále)"
)
_IDENTIFIED = re.compile(r",? (?:IČ|se sídlem)")
_BOUNDARY = re.compile(
    r"[\n\t:;|•·©®„“”\"()\[\]»«›>!?…*]|\s/\s|[^\x00-\u024f–—’´\ufffd]"  # punctuation and symbols
    rf"|{_YEAR}"
    r"|(?<=[^\W\d_]{4})(?<!Dr)\. (?=\S)"  # the end of a sentence
)
_SET_OFF = re.compile(r"(?:^|[\n\t\x1f:©|]) ?$")
_ENDS_THERE = re.compile(r".{0,20}(?:$|[\n\t\x1f|]|IČ|se sídlem)")
_NAME_ENDINGS = ("webdesign", "realizace", "správce", "kontakt")  # leads that may also end a name
_VERB = re.compile(r"(?:uje|ují|ává|ají|eme|íme|áme|írá|ízí|ádí|ádá|ěly?|ila|yla)$")
_PARTNERS = re.compile(r"(?:&| a) (?:partne|spol|syn)", re.I)
_LINKS = ("a", "&", "na", "u", "mezi")  # leads that a name standing alone may hold
_TWO_THINGS = re.compile(r"(?:\d|[A-ZÁ-Ž]\w+ [A-ZÁ-Ž]\w+),|[()„“\"]|[^\W\d]{4}\. |, [A-ZÁ-Ž]")
_PARTNERSHIP = re.compile(
    r"(?:[A-ZÁ-Ž]\w+(?: (?:&|a) [A-ZÁ-Ž]\w+)?, ){1,3}(?:[A-ZÁ-Ž]\w+ (?:&|a) [A-ZÁ-Ž]\w+|advokátní kancelář)\Z"
)
_ENCLOSED_END = re.compile(r"(?: \([A-ZČ][\w ]{1,18}\)|(?<=\w)!)\Z")  # Alfa (Czech Republic) s.r.o.
_QUOTED = re.compile(r"[„\"][^„“\"\n]{2,40}[“\"]\Z")
_GOES_ON = re.compile(
    r"(?:[„“\"]|(?:,|\w [šŠ]kola| a)\n)\Z"
)  # a public body's name, over quotation marks and line ends
_WORD_AND_EDGE = re.compile(r"\b([A-ZÁ-Ž]\w+)([\x1f\n])\Z")
_MOST_SET_OFF_WORDS = 10
_MOST_WORDS = 9


def _is_lead(tokens: list[str], index: int) -> bool:
    """Whether a word introduces the name that follows it."""
    word, before = fold(tokens[index]).strip(",."), tokens[index - 1] if index else ""
    if word == "spolecnost" and (tokens[index].endswith(",") or (before.istitle() and fold(before) in _KINDS)):
        return False  # Stavební společnost Alfa
    if tokens[index].istitle() and (word in _FIRST_WORDS or word in _JOINERS) and _begins_a_name(tokens, index):
        return False
    if tokens[index] == "SPOLEK" and "".join(tokens[index + 1 : index + 2]).isupper() and not before.isupper():
        return False  # in the same capitals as the rest of the name
    if word in _JOINERS:  # Centrum pro rodinu, but not: smlouva mezi námi a Alfou
        after = "".join(tokens[index + 1 : index + 2])
        return (
            word.isalpha()
            and not after.islower()
            and (not before.istitle() or fold(before) in _LEADS)
            and not before.isupper()
            and (index > 0 or tokens[0].islower())
        )
    return word in _LEADS or (tokens[index].islower() and bool(_VERB.search(tokens[index])))


def _begins_a_name(tokens: list[str], index: int) -> bool:
    """Whether a capitalised lead is a name's first word: "Společnost přátel Lhoty", or "pořádá Spolek Jiskra"."""
    is_a_noun_for_any_firm = fold(tokens[index]) in ("spolecnost", "firma", "organizace")
    if index:
        return tokens[index - 1].isalpha() and tokens[index - 1].islower() and not is_a_noun_for_any_firm
    return "".join(tokens[1:2]).islower() and len(tokens) > 1 + is_a_noun_for_any_firm


def _set_off(text: str, left: int, end: int, form_end: int) -> int | None:
    """The start of a line, cell or element that holds the name alone. Such a name may have any case and punctuation."""
    if not _FIELD_END.match(text, form_end):
        return None
    start = max((match.end() for match in _FIELD_START.finditer(text, left, end)), default=left)
    tokens = text[start:end].split()
    if not 0 < len(tokens) <= _MOST_SET_OFF_WORDS or not tokens[0][0].isalnum() or _TWO_THINGS.search(text, start, end):
        return None
    first = fold(tokens[0])
    is_opened = tokens[0].istitle() and first in _OPENERS  # Spolek rodičů při ZŠ Lhota
    allowed = _JOINERS | {"spolek"} if is_opened else _LINKS
    is_sentence = any(_is_lead(tokens, index) for index, token in enumerate(tokens[:-1]) if fold(token) not in allowed)
    return None if is_sentence or fold(tokens[-1]) in _JOINERS else text.index(tokens[0], start)


def name_start(text: str, end: int, form_end: int, is_public: bool) -> tuple[int, str] | None:
    """Returns where a name starts, and what shows it: a line's `edge`, a `lead` word such as "firma", or a `guess`.

    Public bodies have long names with commas and lower-case words, so theirs run to the nearest edge.
    """
    left = max(0, end - 130)
    left = left if is_public else max(left, text.rfind("\n", left, end))
    last, near = text[end - 1 : end], max(0, end - 60)
    whole = _QUOTED.search(text, near, end) if last in '“"' and not is_public else None
    if whole := whole or (_PARTNERSHIP.search(text, near, end) if "," in text[near:end] else None):
        return whole.start(), "edge" if _SET_OFF.search(text[max(0, whole.start() - 3) : whole.start()]) else "lead"
    if last in ")!" and (enclosed := _ENCLOSED_END.search(text, max(0, end - 22), end)):
        end = enclosed.start()
    if not is_public and (start := _set_off(text, left, end, form_end)) is not None:
        return start, "edge"
    edges = (match.end() for match in _BOUNDARY.finditer(text, left, end))
    edge = max(
        (edge for edge in edges if not (is_public and _GOES_ON.search(text, max(0, edge - 9), edge))), default=left
    )
    matches = list(re.finditer(r"\S+", text[edge:end]))
    tokens, places = [match[0] for match in matches], [edge + match.start() for match in matches]
    first, lower_run = None, 0  # the leftmost capitalised word so far, and the lower-case words before it
    for index in reversed(range(len(tokens))):
        token, count = tokens[index], len(tokens) - index
        is_capital = not token.islower() and any(map(str.isalnum, token))
        may_lead = not is_public or (fold(token) not in _JOINERS and first == index + 1)
        if not (count == 1 and (is_capital or token in _NAME_ENDINGS)) and may_lead and _is_lead(tokens, index):
            is_named_next = _IDENTIFIED.match(text, form_end) or (
                fold(token) in ("spolecnost", "firma") and _JOINERS.isdisjoint(map(fold, tokens[index:]))
            )
            if first is None and (count == 2 or (is_named_next and 2 < count <= 4)):  # a name in lower case
                return places[index + 1], "lead"
            return None if first is None else (places[first], "lead")
        is_listed = token.endswith(",") and first is not None and not _PARTNERS.search(text, places[index], end)
        if not is_public and (count > _MOST_WORDS or is_listed or lower_run > 3):
            break
        if is_capital:
            # The first word of a sentence has a capital too, so far from the rest it is no part of the name.
            opens = fold(token) in _OPENERS or (
                index
                and tokens[index - 1].islower()
                and _is_lead(tokens, index - 1)
                and fold(tokens[index - 1]) not in _JOINERS
            )
            if (
                first is not None
                and lower_run > 1
                and not (is_public or opens or _is_whole_line(text, places[index], end))
            ):
                break
            first, lower_run = index, 0
            if index == 0 or (text[places[index] - 1] == SEAM and not is_public):
                return places[index], "edge"
        elif fold(token) not in _JOINERS:
            lower_run += 1
    if first is None and 0 < len(tokens) <= 2 and _JOINERS.isdisjoint(map(fold, tokens)):
        return places[0], "lower_case"
    return None if first is None else (places[first], "guess")


def start_before_edge(text: str, start: int, host: str) -> int:
    """Moves a name's start one word to the left, where only the edge of an element cut that word off.

    In `<b>JISKRA</b> stavby s.r.o.`, the lower case shows it, and in `<b>Jiskra</b> <b>Stavby s.r.o.</b>` the domain.
    """
    if not (before := _WORD_AND_EDGE.search(text, max(0, start - 30), start)) or fold(before[1]) in _LEADS:
        return start
    own = compact(text[start : start + 30].split()[0])
    is_in_the_domain = compact(before[1]) + own in host
    is_lower_case = text[start].islower() and not host.startswith(own)
    signs_needed = 2 if before[2] == "\n" else 1
    return before.start() if is_in_the_domain + is_lower_case >= signs_needed else start


def _is_whole_line(text: str, start: int, end: int) -> bool:
    return bool(_SET_OFF.search(text[max(0, start - 3) : start])) and bool(_ENDS_THERE.match(text, end))
