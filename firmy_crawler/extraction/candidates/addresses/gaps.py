"""What may stand between two parts of an address: punctuation, labels, and notes such as a floor."""

import re

from ....vocabulary import entries
from ...lexicon import lexicon

BOX = r"(?i:P\. ?O\.? ?Box|PO ?Box|poštovní přihrádka|pošt\. ?přihrádka|p\. ?p\.)(?: č\.)? ?\w{1,4}\b"
REGION = rf"(?i:\b(?:{lexicon('addresses')['regions']})(?!\w))"
_SEPARATOR = (
    r"[\s,;|•·●▪–—-]|(?<=\s)/|/(?=I+\. ?patro)|\([^()\n]{1,45}\)|\($"  # punctuation, or a note in brackets
    rf"|(?:\d|I+V?)\. ?(?:patro|NP|podlaží|poschodí)|přízemí|(?:[Bb]udova|[Hh]ala|[Vv]chod) \w{{1,3}}\b|{BOX}"
    r"|(?:PSČ(?:(?: a|,|/) ?(?:[Mm]ěsto|[Oo]bec))?|(?:Město|Obec)(?:(?: a|,|/) ?PSČ)?|Ulice|Adresa)"
    r"(?::|(?=[\t\n\x1f]))"  # the next part's label
    rf"|(?:(?<=\d )|(?<=\d, ))(?:p\.|pošta)|(?=[A-ZČÚk]){REGION}(?! \d{{1,4}}[,/\n])"
    r"|okr(?:es|\.) [\w -]{3,25}?(?=, (?:PSČ|\d{3} ?\d\d)|,? $|,?$)"
)
_GAP = re.compile(rf"(?:{_SEPARATOR})*")
# The ends of the separators. Searching backwards is slow, so it is done only after one of these.
_ENDS = "Č|R|patro|NP|ží|dí|mí|sto|Sto|bec|ice|šta|resa|lika|lic|raj|sko|hia|čina|Praha|rava|chy|ký"
_BEFORE_A_NUMBER = "ova|ala|hod|ox|OX|dka"
_MAY_GO_ON = re.compile(rf"\W|{_ENDS[::-1]}|\w{{1,4}} ?(?:{_BEFORE_A_NUMBER[::-1]}|\.[čp])")  # on the text reversed
_GAP_BEFORE = re.compile(rf"(?:(?<=\d)\.(?=\s))?(?:{_SEPARATOR})*$")
_NOTE = re.compile(rf"(?:{'|'.join(entries(lexicon('addresses')['notes']))})\b", re.I)


def skip_back(text: str, end: int) -> int:
    left = max(0, end - 60)
    plain = left + len(text[left:end].rstrip(" ,\n\t\x1f"))
    if not _MAY_GO_ON.match(text[max(0, plain - 12) : plain][::-1]) and "okr" not in text[left:plain]:
        return plain
    gap = _GAP_BEFORE.search(text, left, end)
    return gap.start() if gap else end


def skip(text: str, start: int) -> int:
    gap = _GAP.match(text, start, start + 60)
    return gap.end() if gap else start


def is_note(text: str, start: int) -> bool:
    """Whether what begins there says how to find the door, and is no quarter of the town."""
    return bool(_NOTE.match(text, start))
