"""What a site's labels say about each of its options. A field that the labels lack settles nothing."""

from ...extraction.candidates.addresses.postal import same_place
from ...extraction.candidates.names.legal import same_name
from ...extraction.candidates.social import handle
from ...extraction.scoring.options import Option
from ...text import fold, words
from .examples import Example


def right_answer(example: Example, option: Option, question: str) -> bool | None:
    """Returns None where the labels do not settle the question."""
    labels = example.labels
    if option.field == "addresses":
        return _about_address(example, option, question)
    if option.field not in labels:
        return None
    wanted = labels[option.field]
    match option.kind:
        case "phones" | "emails":
            return option.value in map(fold, wanted or [])
        case "company" | "person":
            return bool(wanted) and any(same_name(mention.value, str(wanted)) for mention in option.mentions[:20])
        case "opening_hours" if wanted and option.value != wanted and _is_misread(option.value, wanted):
            return False if any(found.value == wanted for found in example.candidates) else None
        case "trade_name":
            return words(option.value) == words(wanted) if wanted else None
        case "profile":
            return bool(wanted) and handle(option.value) in str(wanted).lower().replace("@", "")
    return option.value in wanted if isinstance(wanted, list) else bool(option.value == wanted)


def _is_misread(found: dict[str, str], wanted: dict[str, str]) -> bool:
    """Whether a schedule is a part or a summary of the right one, which is wrong only beside the whole."""
    alike = sum(spans[:5] == wanted.get(day, "")[:5] and spans[-5:] == wanted[day][-5:] for day, spans in found.items())
    return alike >= 0.75 * len(found)


def _about_address(example: Example, option: Option, question: str) -> bool | None:
    values = dict.fromkeys(mention.value for mention in option.mentions)
    places = [
        index for index, own in enumerate(example.own_addresses) if any(same_place(own, value) for value in values)
    ]
    has_seat, is_whole = bool(example.labels.get("company_address")), "addresses" in example.labels
    if question == "addresses":
        return True if places else False if is_whole and "company_address" in example.labels else None
    if not has_seat or (is_whole and not (places and example.own_addresses[1:])):
        return None
    return places[:1] == [0]
