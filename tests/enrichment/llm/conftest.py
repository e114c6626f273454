import pytest

from tests.support.chat import Chat


@pytest.fixture
def chat(monkeypatch):
    pytest.importorskip("openai", reason="the llm extra is not installed")
    with Chat() as chat:
        monkeypatch.setenv("FIRMY_LLM_URL", chat.url)
        monkeypatch.delenv("FIRMY_LLM_KEY", raising=False)
        yield chat
