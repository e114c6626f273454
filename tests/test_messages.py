import ast
import pickle
import re
import tomllib
from pathlib import Path

import orjson
import pytest

from firmy_crawler import messages
from firmy_crawler.errors import FirmyError
from firmy_crawler.messages import SLOT, Message, for_app, joined, reason_of, restored, worded

ROOT = Path(__file__).parents[1]
CATALOGUE = {
    f"{path.stem}.{name}": entry
    for path in (Path(messages.__file__).parent / "data").glob("*.toml")
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
# An option, an argument, a setting, a command, or a Python error's text.
COMMAND_LINE = re.compile(
    r"(?<![\w}])--?[a-zA-Z]|\w=|`|\b[A-Z]+_[A-Z_]+\b|\bfirmy [a-z]+ -|pip install|command|\{error\}"
)


@pytest.fixture(scope="module")
def source():
    files = [path for folder in ("firmy_crawler", "spiders", "pipelines") for path in (ROOT / folder).rglob("*.py")]
    texts = (path.read_text(encoding="utf-8") for path in files)
    return [node for text in texts if "Message" in text for node in ast.walk(ast.parse(text))]


def slots(wording):
    return {name for name, _ in SLOT.findall(wording)}


def test_every_code_has_english_and_czech():
    assert [code for code, entry in CATALOGUE.items() if not (entry.get("en") and entry.get("cs"))] == []
    assert {key for entry in CATALOGUE.values() for key in entry} <= {"en", "cs", "app_en", "app_cs"}
    copied = [code for code, entry in CATALOGUE.items() if entry["cs"] == entry["en"]]
    assert [code for code in copied if re.search("[a-z]{4}", SLOT.sub("", CATALOGUE[code]["cs"]))] == []


def test_czech_has_one_word_for_a_run():
    """A run is `sběr`. `stahování` is only the download of a file."""
    czech = [(code, text) for code, entry in CATALOGUE.items() for key, text in entry.items() if key.endswith("cs")]
    other_words = re.compile(r"stahování|\bběh[uy]?\b", re.IGNORECASE)
    assert [code for code, text in czech if other_words.search(text) and not code.startswith("download.")] == []


def test_a_count_has_two_english_forms_and_three_czech_ones():
    for code, entry in CATALOGUE.items():
        for key, wording in entry.items():
            forms = {style.count("|") + 1 for _, style in SLOT.findall(wording) if "|" in style}
            assert forms <= {3 if key.endswith("cs") else 2}, code


def test_the_app_names_no_option_command_or_python_error():
    shown = [
        (code, entry.get(f"app_{language}", entry[language]))
        for code, entry in CATALOGUE.items()
        for language in ("en", "cs")
    ]
    assert [(code, wording) for code, wording in shown if COMMAND_LINE.search(wording)] == []


@pytest.mark.slow
def test_the_source_uses_only_known_codes_and_gives_them_their_values(source):
    calls = [node for node in source if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Message"]
    assert len(calls) > 40
    for call in calls:
        if isinstance(code := getattr(call.args[0], "value", None), str):
            given = {keyword.arg for keyword in call.keywords}
            assert None in given or slots(" ".join(CATALOGUE[code].values())) <= given, code
    topics = "|".join({code.partition(".")[0] for code in CATALOGUE})
    texts = {node.value for node in source if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    assert {
        text for text in texts if re.fullmatch(rf"({topics})\.(?!toml|sqlite)[a-z_]{{4,}}", text)
    } <= CATALOGUE.keys()


@pytest.mark.parametrize(
    ("total", "czech"), [(1, "1 záznam,"), (3, "3 záznamy,"), (0, "0 záznamů,"), (1022, "1\xa0022 záznamů,")]
)
def test_czech_counts(total, czech):
    assert czech in worded(Message("directory.shortfall", url="a.cz", total=total, found=0), "cs")


def test_a_message_is_its_english_text_and_survives_json_and_pickle():
    inner = Message("list.wrong_kind", path=Path("{kind}.pdf"), kind=Message("kind.pdf"))
    message = joined([inner, None, "an old run's text", inner])
    assert message.startswith("{kind}.pdf is a PDF.") and message.endswith("; an old run's text")
    stored = orjson.loads(orjson.dumps([message, reason_of(message)]))
    for copy in (restored(*stored), pickle.loads(pickle.dumps(message))):
        assert copy == message
        assert worded(copy, "cs").startswith("Tento soubor je dokument PDF.")


@pytest.mark.parametrize(
    "reason",
    [
        None,
        {"code": "list.of_a_later_version", "values": {}},
        {"code": "../../data/cs.days", "values": {}},
        {"code": "absent.topic", "values": {}},
        {"code": "list.wrong_kind", "values": {}},
        "no object",
    ],
)
def test_stored_text_that_cannot_be_worded_is_shown_as_it_is(reason):
    assert for_app(restored("as it was", reason))["text"] == {"en": "as it was", "cs": "as it was"}


@pytest.mark.parametrize("error", [KeyError("secret"), FirmyError("use --secret"), OSError(28, "secret")])
def test_an_error_with_no_code_gets_a_worded_fallback(error):
    shown = for_app(error)
    assert shown["code"] == "general.failed"
    assert shown["text"]["cs"].startswith("To se nepodařilo: ")
    assert "secret" not in str(shown["text"])
    assert messages.message_of(error) == str(error)


def test_no_failure_of_a_site_is_plain_text():
    from firmy_crawler.fetching import failures

    kinds = {name for name, kind in vars(failures).items() if isinstance(kind, type) and issubclass(kind, FirmyError)}
    for path in (ROOT / "firmy_crawler").rglob("*.py"):
        plain = rf"\b(?:{'|'.join(kinds - {'FirmyError'})})\(\s*(?:f?\"|str\()"
        assert not re.findall(plain, path.read_text(encoding="utf-8")), path
