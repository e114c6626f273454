import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.questions import question
from firmy_crawler.extraction.questions.question import as_text, read_questions, ready_made

GOOD = '[first]\nwords = ["a"]\n\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('[q]\nwords = ["a"\npages = []', 6, "Unclosed array"),
        ("[q]\nwords = [„a“]", 5, "straight quotes"),
        ('[Zásilkovna]\nwords = "a"', 4, "needs quotes"),
        ('[q]\npattern = "\\d+"', 5, "single quotes"),
        ('[first]\nwords = "b"', 4, "once"),
        ('[First]\nwords = "b"', 4, "asked twice"),
        ('[q]\npages = "a"\nword = ["a"]', 6, "Did you mean `words`"),
        ("[q]\nwords = [1]", 5, "list of texts"),
        ("[q]\nwords = []", 5, "list of texts"),
        ('[q]\nwords = ["?!"]', 5, "no Latin letter"),
        ('[q]\npages = ["a"]', 4, "exactly one"),
        ('[q]\nwords = "a"\npattern = "b"', 4, "exactly one"),
        ('[q]\nwords = "a"\npages = "a, b, c, d, e"', 6, "more than 4"),
        ("[q]\npattern = '(a'", 5, "no regular expression"),
        ("[q]\npattern = 'a*'", 5, "empty text"),
        ("[q]\npattern = '((a{999}){999}){999}'", 5, "repetitions"),
        ('[Telefony]\nwords = "a"', 4, "the column phones"),
        ('["=1+1"]\nwords = "a"', 4, "another name"),
        ('[[q]]\nwords = "a"', 4, "must be a table"),
    ],
)
def test_a_bad_file_names_its_line(tmp_path, text, line, cause):
    (path := tmp_path / "q.toml").write_text(GOOD + text, encoding="utf-8")
    with pytest.raises(FirmyError, match=rf"q\.toml, line {line}: .*{cause}"):
        read_questions(str(path))


def test_a_slow_pattern_is_refused(monkeypatch):
    monkeypatch.setattr(question, "PATTERN_SECONDS_PER_SITE", 0.02)
    with pytest.raises(FirmyError, match=r"line 5: .*too slow"):
        read_questions(GOOD + "[q]\npattern = '(a|aa)+$'")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "a, b.toml"
    path.write_bytes('["Tepelná čerpadla"]\r\nWords = "tepelné čerpadlo, vytápění"\r\n'.encode(encoding))
    assert read_questions(str(path)) == {"Tepelná čerpadla": {"words": {"": ["tepelné čerpadlo", "vytápění"]}}}


def test_files_and_names_mix_and_a_wrong_name_is_refused(tmp_path):
    (path := tmp_path / "q.toml").write_text(GOOD)
    assert list(read_questions(f"Hiring, {path},carriers")) == ["hiring", "first", "carriers"]
    with pytest.raises(FirmyError, match="Did you mean hiring"):
        read_questions("hirng")


def test_checked_questions_come_back_the_same_from_their_text():
    questions = read_questions(list(ready_made()))
    assert repr(read_questions(as_text(questions))) == repr(questions)
