import re
from importlib.resources import files
from pathlib import Path

from firmy_crawler.vocabulary import vocabulary


def slots(language):
    """What each entry has to be filled with."""
    sections = vocabulary(language, "firmy_crawler.web").items()
    return {
        f"{name}.{key}": set(re.findall(r"\{(\w+)\}", str(text)))
        for name, part in sections
        for key, text in part.items()
    }


def test_both_languages_have_every_word_that_the_page_asks_for():
    scripts = Path(str(files("firmy_crawler.web"))).rglob("*.js")
    asked = {key for script in scripts for key in re.findall(r'\bt\("([\w.]+)"', script.read_text(encoding="utf-8"))}
    assert slots("cs") == slots("en")
    assert asked and asked <= slots("en").keys()
