"""Defines the record: one company, as every output shows it. The order of its fields is that of the columns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .messages import Message, reason_of

Status = Literal["ok", "partial", "no_data", "no_website", "unreachable", "blocked", "robots", "refused", "pending"]
LlmStatus = Literal["read", "unreliable", "invalid", "failed", "limit", "forgotten"]
Answer = bool | str | None  # yes, no, a text, or None for unknown

# Wherever a field is named, as in the evidence, an answer is the field "answers." and its question's name.
ANSWER_PREFIX = "answers."


@dataclass(slots=True)
class Evidence:
    """Where one value of a record came from, and how sure it is."""

    value: Any
    page: str
    text: str  # as printed
    method: str  # metadata, regex, ml, llm, directory, register or user
    confidence: float
    sentence: str = ""  # the words around it, without staff contacts


@dataclass(slots=True)
class Branch:
    """One of the premises of the company that runs the site."""

    name: str | None = None
    address: str | None = None
    phones: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    opening_hours: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Listing:
    """One entry of a directory."""

    id: str  # the record's id when the entry has no site, such as firmy.cz/1234567
    url: str
    name: str | None = None
    website: str | None = None
    categories: list[str] = field(default_factory=list)
    address: str | None = None
    phones: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    company_in: str | None = None
    data_box: str | None = None
    opening_hours: dict[str, str] = field(default_factory=dict)
    latitude: float | None = None
    longitude: float | None = None
    rating: float | None = None  # 0 to 5
    rating_count: int | None = None


@dataclass(slots=True)
class RegisterListing(Listing):
    """A firm that the `register` spider selected. At export, these two fields move to the record itself."""

    seat_parts: tuple[str | None, str | None, str | None] = (None, None, None)  # the street, postcode and town
    register: dict[str, Any] = field(default_factory=dict)  # what `Company.register` has beside name, IČO and seat


@dataclass(slots=True)
class Company:
    """One company: what its site states, and what was joined to it at export."""

    id: str
    url: str | None = None
    aliases: list[str] = field(default_factory=list)
    crawled_at: str | None = None  # ISO 8601, UTC
    status: Status = "ok"
    status_detail: str | None = None
    company_name: str | None = None
    trade_name: str | None = None
    company_in: str | None = None
    vat_id: str | None = None
    data_box: str | None = None
    bank_accounts: list[str] = field(default_factory=list)
    company_address: str | None = None
    street: str | None = None
    postcode: str | None = None
    city: str | None = None
    addresses: list[str] = field(default_factory=list)
    opening_hours: dict[str, str] = field(default_factory=dict)
    phones: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    facebook: str | None = None
    instagram: str | None = None
    twitter: str | None = None
    linkedin: str | None = None
    youtube: str | None = None
    industry: str | None = None
    org_type: str | None = None
    listings: list[Listing] = field(default_factory=list)
    register: dict[str, Any] = field(default_factory=dict)
    branches: list[Branch] = field(default_factory=list)
    description: str | None = None
    cms: str | None = None
    is_shop: bool | None = None
    closure: str | None = None  # the words in which the home page says that the company has ceased trading
    municipality: str | None = None  # of the seat, like the next two, in official spelling
    district: str | None = None
    region: str | None = None
    country: str | None = None  # of the organisation, in two letters
    found_by: str | None = None  # for a site that we looked for: what proved that it is this company's
    llm_status: LlmStatus | None = None  # if a language model was to read the site: whether it did
    llm_tokens: int | None = None  # what that cost in this run
    answers: dict[str, Answer] = field(default_factory=dict)  # to the user's own questions, by their names
    evidence: dict[str, list[Evidence]] = field(default_factory=dict)  # by field

    @property
    def reason(self) -> str | None:
        """The code of the message in `status_detail`, which says why a site failed, or None if that is plain text."""
        return self.status_detail.code if isinstance(self.status_detail, Message) else None

    @property
    def reason_values(self) -> dict[str, Any] | None:
        """The values that were filled into the template of `status_detail`, or None if that is plain text."""
        reason = reason_of(self.status_detail)
        return reason and reason["values"]


def value_of(company: Company, name: str) -> Any:
    """Returns the value of the field `name` or, for `answers.NAME`, the answer to the user's question NAME."""
    if name.startswith(ANSWER_PREFIX):
        return company.answers.get(name.removeprefix(ANSWER_PREFIX))
    return getattr(company, name)


def set_value(company: Company, name: str, value: Any) -> None:
    """Sets the field `name` or, for `answers.NAME`, the answer to the user's question NAME."""
    if name.startswith(ANSWER_PREFIX):
        # The dict is replaced and not changed, because copies of the record may share it.
        company.answers = company.answers | {name.removeprefix(ANSWER_PREFIX): value}
    else:
        setattr(company, name, value)
